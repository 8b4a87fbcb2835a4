//! Runs one job on the calling thread and on as many of the pool's threads as turn up in time.
//!
//! A rayon scope would wait for every helper to start, which takes as long as a busy pool likes,
//! and would put an outside caller to sleep. Here the caller waits only for helpers at work.

use super::shares::Shares;
use super::tuning::{LEAST_SHARES, PATIENCE};
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock, TryLockError};

/// Each member wakes this many more, so that no one pays for waking them all.
const FAN_OUT: usize = 4;

/// A thread stops calling for help while this many of its calls have gone unanswered.
const UNANSWERED: usize = 256;

thread_local! {
    /// Each helper that this thread has queued holds a clone until it starts.
    static QUEUED: Arc<()> = Arc::new(());
}

/// The threads for one call.
#[derive(Clone, Copy)]
pub struct Threads {
    pub count: usize,
    /// Whether the job runs a closure, which may itself wait for the pool.
    pub runs_closure: bool,
}

type Job<'a> = &'a (dyn Fn() + Sync);

struct Team {
    threads: Threads,
    /// Helpers hold the read lock while they work. The caller empties it before it returns.
    job: RwLock<Option<Job<'static>>>,
    panics: Mutex<Vec<Box<dyn Any + Send>>>,
}

/// The threads worth using for `work`, where each needs `share`. Small work never touches the pool.
#[inline]
pub fn threads_for(work: usize, share: usize, runs_closure: bool) -> Threads {
    let count = match work / share {
        ..LEAST_SHARES => 1,
        shares => rayon::current_num_threads().min(shares),
    };
    Threads { count, runs_closure }
}

/// Calls `job` at least once, and on no more threads than given. A panic in any call resumes here.
pub fn run(threads: Threads, job: Job<'_>) {
    // SAFETY: the reference is used only under the read lock, and `dismiss` takes it back under
    // the write lock. Nothing before that can unwind: `take_part` catches panics.
    let job = unsafe { std::mem::transmute::<Job<'_>, Job<'static>>(job) };
    let team = Arc::new(Team { threads, job: RwLock::new(Some(job)), panics: Mutex::default() });
    team.take_part(0);
    team.dismiss();
    let panics = std::mem::take(&mut *team.panics.lock().unwrap_or_else(PoisonError::into_inner));
    if let Some(payload) = panics.into_iter().next() {
        resume_unwind(payload);
    }
}

/// Calls `task(0)` to `task(count - 1)`, each once.
pub fn for_each(threads: Threads, count: usize, task: impl Fn(usize) + Sync) {
    let threads = Threads { count: threads.count.min(count), ..threads };
    if threads.count <= 1 {
        return (0..count).for_each(task);
    }
    let shares = Shares::new(count, threads.count);
    run(threads, &|| shares.work(&task));
}

/// The results of `task(0)` to `task(count - 1)`.
pub fn map<T: Send + Sync>(
    threads: Threads,
    count: usize,
    task: impl Fn(usize) -> T + Sync,
) -> impl Iterator<Item = T> {
    let results: Vec<OnceLock<T>> = (0..count).map(|_| OnceLock::new()).collect();
    for_each(threads, count, |index| {
        results[index].get_or_init(|| task(index));
    });
    results.into_iter().map(|result| result.into_inner().expect("every task has run"))
}

/// Gives `take` the same results, and on one thread allocates nothing.
pub fn map_in_order<T: Send + Sync>(
    threads: Threads,
    count: usize,
    task: impl Fn(usize) -> T + Sync,
    take: impl FnMut(T),
) {
    if threads.count == 1 {
        (0..count).map(task).for_each(take)
    } else {
        map(threads, count, task).for_each(take)
    }
}

impl Team {
    fn take_part(self: &Arc<Self>, member: usize) {
        let Ok(held) = self.job.try_read() else { return };
        let Some(job) = *held else { return };
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            for helper in (FAN_OUT * member + 1..self.threads.count).take(FAN_OUT) {
                let queued = QUEUED.try_with(Arc::clone).ok();
                let Some(queued) = queued.filter(|queued| Arc::strong_count(queued) <= UNANSWERED)
                else {
                    break;
                };
                let team = Arc::clone(self);
                rayon::spawn(move || {
                    drop(queued);
                    team.take_part(helper);
                });
            }
            job();
        }));
        // Recorded before the lock is released, so that the caller cannot miss it.
        if let Err(payload) = outcome {
            self.panics.lock().unwrap_or_else(PoisonError::into_inner).push(payload);
        }
    }

    fn dismiss(&self) {
        for round in 0u64.. {
            match self.job.try_write() {
                Ok(mut job) => return *job = None,
                Err(TryLockError::Poisoned(job)) => return *job.into_inner() = None,
                Err(TryLockError::WouldBlock) if round < u64::from(4 * PATIENCE) => {
                    std::hint::spin_loop()
                }
                // Running other jobs here could deadlock on a lock that the caller holds.
                Err(TryLockError::WouldBlock) if !self.threads.runs_closure => break,
                // A pool thread must keep serving the pool: a helper's operator may be waiting on it.
                Err(TryLockError::WouldBlock) => match rayon::yield_now() {
                    Some(_) => std::thread::yield_now(),
                    None => break,
                },
            }
        }
        *self.job.write().unwrap_or_else(PoisonError::into_inner) = None;
    }
}
