//! The parallel scan. A thread totals a chunk, learns the carry from the totals of earlier chunks,
//! and scans the chunk while it is still in cache, so memory is read once.
//!
//! No thread waits long for another. If an earlier total is late, the thread leaves its chunk and
//! takes the next, and a second sweep scans whatever was left. So a descheduled or panicking
//! thread cannot stall the others.

use super::Pass;
use super::prefix::Prefix;
use super::shares::Shares;
use super::staged::Flow;
use super::team::{self, Threads};
use super::tuning::{CHUNK_BYTES, PATIENCE, is_large};
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

/// Where chunks come from and go to. The caller of either method must have the range to itself.
pub trait Data<T>: Sync {
    /// What a thread needs in order to hold a chunk.
    type Stage: Default;

    unsafe fn inspect<R>(
        &self,
        stage: &mut Self::Stage,
        range: Range<usize>,
        read: impl FnOnce(&[T]) -> R,
    ) -> R;
    unsafe fn rewrite<R>(
        &self,
        stage: &mut Self::Stage,
        range: Range<usize>,
        kernel: impl FnOnce(Pass<'_, T>) -> R,
    ) -> R;
}

impl<T: Copy + Send + Sync> Data<T> for Pass<'_, T> {
    type Stage = ();

    #[inline(always)]
    unsafe fn inspect<R>(
        &self,
        _: &mut (),
        range: Range<usize>,
        read: impl FnOnce(&[T]) -> R,
    ) -> R {
        // SAFETY: passed on to the caller.
        read(unsafe { self.part(range) }.input())
    }

    #[inline(always)]
    unsafe fn rewrite<R>(
        &self,
        _: &mut (),
        range: Range<usize>,
        kernel: impl FnOnce(Pass<'_, T>) -> R,
    ) -> R {
        // SAFETY: passed on to the caller.
        kernel(unsafe { self.part(range) })
    }
}

pub trait ChunkScan<T>: Sync {
    /// Whether `scan` returns the next carry, and not the chunk's own total.
    const RETURNS_CARRY: bool;

    /// The carry into the first chunk.
    fn start(&self) -> Option<T>;
    fn combine(&self, left: T, right: T) -> T;
    fn total(&self, chunk: &[T]) -> T;
    /// What it returns for the first chunk is taken as that chunk's total. Unless `ahead` is
    /// zero, the thread will next read the input that many bytes further on.
    fn scan(&self, chunk: Pass<'_, T>, carry: Option<T>, ahead: usize) -> T;
}

/// When a thread scans a chunk that it has totalled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Schedule {
    /// At once, since a stage holds only one.
    InTurn,
    /// After it has totalled another, when the carry is unlikely to be late, and while it fetches a third.
    Overlapped,
    /// When all have been totalled, for an input that fits in the threads' caches. Each thread then has the
    /// same chunks in every call.
    TotalsFirst,
}

/// Divides `len` elements into a first chunk of `head`, then chunks of `size`.
#[derive(Clone, Copy)]
pub struct Chunks {
    pub len: usize,
    pub head: usize,
    pub size: usize,
}

impl Chunks {
    pub fn even(len: usize, size: usize) -> Self {
        Self { len, head: size, size }
    }

    /// Chunks that suit the cache and the float order.
    pub fn of<T>(len: usize) -> Self {
        let bytes = if is_large(len * size_of::<T>()) { CHUNK_BYTES } else { CHUNK_BYTES / 4 };
        Self::even(len, bytes / size_of::<T>())
    }

    pub fn count(self) -> usize {
        1 + self.len.saturating_sub(self.head).div_ceil(self.size)
    }

    pub fn range(self, index: usize) -> Range<usize> {
        let end = self.head + index * self.size;
        (if index == 0 { 0 } else { end - self.size })..end.min(self.len)
    }

    /// The pairwise total of the chunks' totals. One thread takes them all as one.
    #[inline]
    pub fn total<A: Copy + Send + Sync>(
        self,
        threads: Threads,
        total: impl Fn(Range<usize>) -> A + Sync,
        op: impl Fn(A, A) -> A,
    ) -> A {
        match threads.count {
            1 => total(0..self.len),
            _ => {
                Prefix::join(team::map(threads, self.count(), |index| total(self.range(index))), op)
            }
        }
    }
}

/// The next chunk to take, on a cache line of its own.
#[repr(align(128))]
struct Tickets(AtomicUsize);

struct Slot<T> {
    /// The total, and the thread that has the chunk in its cache.
    published: OnceLock<(T, usize)>,
    scanned: AtomicBool,
}

impl<T: Copy> Slot<T> {
    /// Uses up patience while the total is late.
    fn wait(&self, patience: &mut u32) -> Option<(T, usize)> {
        while self.published.get().is_none() {
            *patience = patience.checked_sub(1)?;
            std::hint::spin_loop();
        }
        self.published.get().copied()
    }

    fn total(&self) -> T {
        self.published.get().expect("every ticket was taken and finished").0
    }
}

struct Chain<'a, T, K, D> {
    kernel: &'a K,
    data: &'a D,
    chunks: Chunks,
    slots: Vec<Slot<T>>,
    /// What the kernel returned for the last chunk.
    last: OnceLock<T>,
}

/// Returns what the kernel would for the whole input as one chunk, as does `scan_staged`.
#[inline(never)]
pub fn scan<T: Copy + Send + Sync, K: ChunkScan<T>>(
    kernel: &K,
    data: &impl Data<T>,
    chunks: Chunks,
    threads: Threads,
    schedule: Schedule,
) -> T {
    let slots = (0..chunks.count())
        .map(|_| Slot { published: OnceLock::new(), scanned: AtomicBool::new(false) });
    let chain = Chain { kernel, data, chunks, slots: slots.collect(), last: OnceLock::new() };
    if schedule == Schedule::TotalsFirst {
        let [totals, scans] = [(); 2].map(|()| Shares::new(chunks.count(), threads.count));
        team::run(threads, &|| {
            totals.work(&|index| chain.publish(&mut Default::default(), index, 0));
            if let Some(carries) = chain.carries() {
                scans.work(&|index| chain.finish(index, &carries));
            }
        });
    } else {
        let (tickets, members) = (Tickets(AtomicUsize::new(0)), AtomicUsize::new(0));
        team::run(threads, &|| {
            chain.work(&tickets, members.fetch_add(1, Ordering::Relaxed), schedule)
        });
    }
    chain.sweep(threads);
    let last = *chain.last.get().expect("every chunk was scanned");
    if K::RETURNS_CARRY {
        return last;
    }
    let earlier = chain.slots[..chunks.count() - 1].iter().map(Slot::total);
    Prefix::join(earlier.chain([last]), |left, right| kernel.combine(left, right))
}

#[inline(never)]
pub fn scan_staged<T: Copy + Send + Sync, K: ChunkScan<T>>(kernel: &K, flow: Flow<'_, T>) -> T {
    let threads = flow.feed.threads();
    let chunks = flow.feed.chunks(threads);
    if threads.count > 1 {
        return scan(kernel, &flow, chunks, threads, Schedule::InTurn);
    }
    let (mut stage, mut prefix, mut carry) =
        (Default::default(), Prefix::new(kernel.start()), kernel.start());
    for index in 0..chunks.count() {
        // SAFETY: there is no other thread.
        let total = unsafe {
            flow.rewrite(&mut stage, chunks.range(index), |chunk| kernel.scan(chunk, carry, 0))
        };
        carry = Some(if K::RETURNS_CARRY {
            total
        } else {
            prefix.push(total, |left, right| kernel.combine(left, right))
        });
    }
    prefix.total(|left, right| kernel.combine(left, right)).or(carry).expect("there is a chunk")
}

impl<T: Copy + Send + Sync, K: ChunkScan<T>, D: Data<T>> Chain<'_, T, K, D> {
    fn work(&self, tickets: &Tickets, member: usize, schedule: Schedule) {
        let mut prefix = Prefix::new(self.kernel.start());
        let mut stage = D::Stage::default();
        let take = || {
            Some(tickets.0.fetch_add(1, Ordering::Relaxed))
                .filter(|index| *index < self.slots.len())
        };
        let (mut next, mut end) = (take(), 0);
        while let Some(index) = next {
            self.publish(&mut stage, index, member);
            let previous_end = std::mem::replace(&mut end, index + 1);
            if schedule == Schedule::Overlapped {
                next = take();
                self.advance(&mut stage, &mut prefix, previous_end, member, next);
            } else {
                self.advance(&mut stage, &mut prefix, end, member, None);
                next = take();
            }
        }
        self.advance(&mut stage, &mut prefix, end, member, None);
    }

    /// Is called once for each chunk.
    fn publish(&self, stage: &mut D::Stage, index: usize, member: usize) {
        let total = if index == 0 {
            self.scan_chunk(stage, 0, self.kernel.start(), 0)
                .expect("nothing else leads to an unpublished chunk")
        } else {
            // SAFETY: until its total is published, a chunk belongs to this call.
            unsafe {
                self.data.inspect(stage, self.chunks.range(index), |chunk| self.kernel.total(chunk))
            }
        };
        self.slots[index].published.get_or_init(|| (total, member));
    }

    /// Takes in the totals before chunk `end`, and scans the member's own chunks on the way.
    fn advance(
        &self,
        stage: &mut D::Stage,
        prefix: &mut Prefix<T>,
        end: usize,
        member: usize,
        next: Option<usize>,
    ) {
        let mut patience = PATIENCE;
        while prefix.count() < end {
            let index = prefix.count();
            let Some((total, owner)) = self.slots[index].wait(&mut patience) else { return };
            if owner == member {
                let ahead =
                    next.map_or(0, |next| (next - index) * self.chunks.size * size_of::<T>());
                self.scan_chunk(stage, index, prefix.carry(), ahead);
            }
            prefix.push(total, |left, right| self.kernel.combine(left, right));
        }
    }

    /// The carry into each chunk, unless a total is late.
    fn carries(&self) -> Option<Vec<Option<T>>> {
        let (mut prefix, mut patience) = (Prefix::new(self.kernel.start()), PATIENCE);
        let mut carries = Vec::with_capacity(self.slots.len());
        for slot in &self.slots {
            carries.push(prefix.carry());
            prefix
                .push(slot.wait(&mut patience)?.0, |left, right| self.kernel.combine(left, right));
        }
        Some(carries)
    }

    fn finish(&self, index: usize, carries: &[Option<T>]) {
        self.scan_chunk(&mut D::Stage::default(), index, carries[index], 0);
    }

    /// Scans the chunks that were left.
    fn sweep(&self, threads: Threads) {
        let left = self.slots.iter().filter(|slot| !slot.scanned.load(Ordering::Relaxed)).count();
        if left > 0 {
            let carries = self.carries().expect("every total is published by now");
            let threads = Threads { count: threads.count.min(left), ..threads };
            team::for_each(threads, carries.len(), |index| self.finish(index, &carries));
        }
    }

    /// Does nothing if the chunk has been scanned.
    fn scan_chunk(
        &self,
        stage: &mut D::Stage,
        index: usize,
        carry: Option<T>,
        ahead: usize,
    ) -> Option<T> {
        if self.slots[index].scanned.swap(true, Ordering::Relaxed) {
            return None;
        }
        // SAFETY: the flag admits one thread once: the one that totals the chunk, when it is not reading
        // it, or any after its total is published.
        let result = unsafe {
            self.data.rewrite(stage, self.chunks.range(index), |chunk| {
                self.kernel.scan(chunk, carry, ahead)
            })
        };
        if index + 1 == self.slots.len() {
            self.last.get_or_init(|| result);
        }
        Some(result)
    }
}
