//! The parallel scan. A thread totals a chunk, learns the carry from the totals of earlier chunks,
//! and scans the chunk while it is still in cache, so memory is read once.
//!
//! No thread waits long for another. If an earlier total is late, the thread leaves its chunk and
//! takes the next, and a second sweep scans whatever was left. So a descheduled or panicking
//! thread cannot stall the others.

use super::Pass;
use super::prefix::Prefix;
use super::staged::Flow;
use super::team::{self, Threads, Tickets};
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
    /// What it returns for the first chunk is taken as that chunk's total.
    fn scan(&self, chunk: Pass<'_, T>, carry: Option<T>) -> T;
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
        let bytes = if is_large(len * size_of::<T>()) { CHUNK_BYTES } else { CHUNK_BYTES / 2 };
        Self::even(len, bytes / size_of::<T>())
    }

    pub fn count(self) -> usize {
        1 + self.len.saturating_sub(self.head).div_ceil(self.size)
    }

    pub fn range(self, index: usize) -> Range<usize> {
        let end = self.head + index * self.size;
        (if index == 0 { 0 } else { end - self.size })..end.min(self.len)
    }
}

struct Slot<T> {
    /// The total, and the thread that has the chunk in its cache.
    published: OnceLock<(T, usize)>,
    scanned: AtomicBool,
}

impl<T: Copy> Slot<T> {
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
) -> T {
    let slots = (0..chunks.count())
        .map(|_| Slot { published: OnceLock::new(), scanned: AtomicBool::new(false) });
    let chain = Chain { kernel, data, chunks, slots: slots.collect(), last: OnceLock::new() };
    let (tickets, members) = (Tickets::new(chunks.count()), AtomicUsize::new(0));
    team::run(threads, &|| chain.work(&tickets, members.fetch_add(1, Ordering::Relaxed)));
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
        return scan(kernel, &flow, chunks, threads);
    }
    let (mut stage, mut prefix, mut carry) =
        (Default::default(), Prefix::new(kernel.start()), kernel.start());
    for index in 0..chunks.count() {
        // SAFETY: there is no other thread.
        let total = unsafe {
            flow.rewrite(&mut stage, chunks.range(index), |chunk| kernel.scan(chunk, carry))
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
    fn work(&self, tickets: &Tickets, member: usize) {
        let mut prefix = Prefix::new(self.kernel.start());
        let mut stage = D::Stage::default();
        while let Some(index) = tickets.take() {
            let total = if index == 0 {
                self.scan_chunk(&mut stage, 0, prefix.carry())
                    .expect("only its ticket leads to an unpublished chunk")
            } else {
                // SAFETY: until its total is published, a chunk belongs to the holder of its ticket.
                unsafe {
                    self.data.inspect(&mut stage, self.chunks.range(index), |chunk| {
                        self.kernel.total(chunk)
                    })
                }
            };
            self.slots[index].published.get_or_init(|| (total, member));
            self.advance(&mut stage, &mut prefix, index + 1, member);
        }
    }

    /// Takes in the totals before chunk `end`, and scans the member's own chunks on the way.
    fn advance(&self, stage: &mut D::Stage, prefix: &mut Prefix<T>, end: usize, member: usize) {
        let mut patience = PATIENCE;
        while prefix.count() < end {
            if let Some(&(total, owner)) = self.slots[prefix.count()].published.get() {
                if owner == member {
                    self.scan_chunk(stage, prefix.count(), prefix.carry());
                }
                prefix.push(total, |left, right| self.kernel.combine(left, right));
            } else if patience == 0 {
                return;
            } else {
                patience -= 1;
                std::hint::spin_loop();
            }
        }
    }

    /// Scans the chunks that were left. All totals are published by now.
    fn sweep(&self, threads: Threads) {
        let is_left = |slot: &Slot<T>| !slot.scanned.load(Ordering::Relaxed);
        let Some(last) = self.slots.iter().rposition(is_left) else { return };
        let mut prefix = Prefix::new(self.kernel.start());
        let mut left: Vec<(usize, Option<T>)> = Vec::new();
        for (index, slot) in self.slots[..=last].iter().enumerate() {
            left.extend(is_left(slot).then(|| (index, prefix.carry())));
            prefix.push(slot.total(), |left, right| self.kernel.combine(left, right));
        }
        team::for_each(
            Threads { count: threads.count.min(left.len()), ..threads },
            left.len(),
            |at| {
                self.scan_chunk(&mut D::Stage::default(), left[at].0, left[at].1);
            },
        );
    }

    /// Does nothing if the chunk has been scanned.
    fn scan_chunk(&self, stage: &mut D::Stage, index: usize, carry: Option<T>) -> Option<T> {
        if self.slots[index].scanned.swap(true, Ordering::Relaxed) {
            return None;
        }
        // SAFETY: the flag admits one thread once: the chunk's ticket holder, after it has stopped
        // reading the chunk, or the sweep, after all ticket holders have returned.
        let result = unsafe {
            self.data
                .rewrite(stage, self.chunks.range(index), |chunk| self.kernel.scan(chunk, carry))
        };
        if index + 1 == self.slots.len() {
            self.last.get_or_init(|| result);
        }
        Some(result)
    }
}
