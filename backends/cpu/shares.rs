//! Deals tasks to the threads of a team. Each thread asks for the share that it had last time, so a
//! later call on the same arrays finds them in that core's cache.

use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

thread_local! {
    static USUAL_SEAT: Cell<usize> = const { Cell::new(0) };
}

const FROM_FRONT: u64 = 1;
const FROM_BACK: u64 = 1 << 32;

#[repr(align(128))]
struct Share {
    tasks: Range<usize>,
    /// The tasks that its owner has asked for, and in the upper half those that others have.
    asked: AtomicU64,
    is_owned: AtomicBool,
}

impl Share {
    fn claim(&self) -> bool {
        !self.is_owned.swap(true, Relaxed)
    }

    fn split(asked: u64) -> (usize, usize) {
        ((asked % FROM_BACK) as usize, (asked / FROM_BACK) as usize)
    }

    fn left(&self) -> usize {
        let (front, back) = Self::split(self.asked.load(Relaxed));
        self.tasks.len().saturating_sub(front + back)
    }

    fn take(&self, side: u64) -> Option<usize> {
        let (front, back) = Self::split(self.asked.fetch_add(side, Relaxed));
        (front + back < self.tasks.len()).then(|| match side {
            FROM_FRONT => self.tasks.start + front,
            _ => self.tasks.end - 1 - back,
        })
    }
}

pub struct Shares(Vec<Share>);

impl Shares {
    pub fn new(tasks: usize, seats: usize) -> Self {
        let start = |seat: usize| (tasks as u128 * seat as u128 / seats as u128) as usize;
        assert!((tasks / seats) as u64 <= FROM_BACK / 2);
        let share = |seat: usize| Share {
            tasks: start(seat)..start(seat + 1),
            asked: AtomicU64::new(0),
            is_owned: AtomicBool::new(false),
        };
        Self((0..seats).map(share).collect())
    }

    /// Runs tasks until each has been taken, or is the last of a thread that is still in this call.
    pub fn work(&self, run: &dyn Fn(usize)) {
        let seat = USUAL_SEAT.get() % self.0.len();
        let is_seated = self.0[seat].claim();
        while let Some(task) = is_seated.then(|| self.0[seat].take(FROM_FRONT)).flatten() {
            run(task);
        }
        // An owner does its last task sooner than a thread that must fetch the data from it.
        let shares = || self.0[seat..].iter().chain(&self.0[..seat]);
        let is_vacant = |share: &&Share| !share.is_owned.load(Relaxed) && share.left() > 0;
        while let Some(share) =
            shares().find(is_vacant).or_else(|| shares().find(|share| share.left() > 1))
        {
            share.take(FROM_BACK).into_iter().for_each(run);
        }
        // By now a seat that is free is likely to be free next time.
        if !is_seated && let Some(free) = self.0.iter().position(Share::claim) {
            USUAL_SEAT.set(free);
        }
    }
}
