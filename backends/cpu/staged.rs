//! Lazy inputs and outputs. A thread evaluates a block of the input into a buffer that stays in its
//! cache, and runs an ordinary kernel on that, so no kernel is compiled again for each input.

use super::chained::{Chunks, Data};
use super::level::dispatch;
use super::prefix::Prefix;
use super::team::{self, Threads};
use super::tuning::{
    BLOCK_BYTES, CLOSURE_CHUNK, READ_BYTES_PER_THREAD, STAGE_BYTES, UNCACHED_OUTPUT_BYTES,
};
use super::{Level, Pass};
use std::mem::MaybeUninit;
use std::ops::Range;

/// Writes a range of the input's elements to an address.
type Fill<'a> = &'a (dyn Fn(Range<usize>, *mut u8) + Sync);
/// Stores the results at an address as a range of the output.
type Drain<'a> = &'a (dyn Fn(Range<usize>, *const u8) + Sync);

/// Writes `element(at)` for each position of `range`, in a loop that LLVM can vectorise.
///
/// # Safety
/// `to` must be valid for that many elements, which nothing else may use.
#[inline(always)]
pub unsafe fn fill<T>(
    level: Level,
    range: Range<usize>,
    to: *mut u8,
    element: impl Fn(usize) -> T,
) {
    let write = {
        #[inline(always)]
        |slots: &mut [MaybeUninit<T>]| write_each(slots, range.start, &element)
    };
    // SAFETY: passed on to the caller.
    unsafe { fill_slots(level, range.len(), to, write) };
}

/// Runs `write` on `len` slots, compiled for the level. It is as unsafe as `fill`.
#[inline(always)]
pub unsafe fn fill_slots<T>(
    level: Level,
    len: usize,
    to: *mut u8,
    write: impl FnOnce(&mut [MaybeUninit<T>]),
) {
    // SAFETY: passed on to the caller.
    let slots = unsafe { std::slice::from_raw_parts_mut(to.cast::<MaybeUninit<T>>(), len) };
    dispatch!(level, _simd => write(slots));
}

#[inline(always)]
fn write_each<T>(slots: &mut [MaybeUninit<T>], first: usize, element: &impl Fn(usize) -> T) {
    for (at, slot) in slots.iter_mut().enumerate() {
        slot.write(element(first + at));
    }
}

/// Calls `put` with each position of `range` and its element.
///
/// # Safety
/// `from` must be valid for that many elements.
#[inline(always)]
pub unsafe fn drain<T: Copy>(
    level: Level,
    range: Range<usize>,
    from: *const u8,
    put: impl Fn(usize, T),
) {
    // SAFETY: passed on to the caller.
    let values = unsafe { std::slice::from_raw_parts(from.cast::<T>(), range.len()) };
    dispatch!(level, _simd => for (at, value) in values.iter().enumerate() {
        put(range.start + at, *value);
    });
}

#[repr(C, align(128))]
pub struct Room<const BYTES: usize>(MaybeUninit<[u8; BYTES]>);

impl<const BYTES: usize> Room<BYTES> {
    pub const EMPTY: Self = Self(MaybeUninit::uninit());

    #[inline(always)]
    pub fn slots<T>(&mut self) -> &mut [MaybeUninit<T>] {
        const { assert!(align_of::<T>() <= align_of::<Self>()) };
        // SAFETY: so many fit, they are aligned, and they need no values.
        unsafe {
            std::slice::from_raw_parts_mut(self.0.as_mut_ptr().cast(), BYTES / size_of::<T>())
        }
    }
}

/// One thread's buffer.
#[repr(C)]
pub struct Stage {
    room: Room<STAGE_BYTES>,
    /// The range that it holds, and has not yet overwritten with results.
    held: Range<usize>,
}

impl Default for Stage {
    #[inline(always)]
    fn default() -> Self {
        // As a constant, it would be made by clearing all of it.
        Self { room: Room::EMPTY, held: std::hint::black_box(0)..0 }
    }
}

/// An input that is evaluated on demand.
#[derive(Clone, Copy)]
pub struct Feed<'a, T> {
    pub len: usize,
    fill: Fill<'a>,
    /// The elements, if they are in memory as they are.
    array: Option<*const T>,
}

// SAFETY: it stands for a `&[T]`.
unsafe impl<T: Sync> Sync for Feed<'_, T> {}

impl<'a, T: Copy + Send + Sync> Feed<'a, T> {
    /// The elements in a stage.
    pub const MOST: usize = Self::fitting(STAGE_BYTES);

    /// # Safety
    /// Given a range within `len`, `fill` must write that many valid elements.
    #[inline(always)]
    pub unsafe fn new(len: usize, fill: Fill<'a>) -> Self {
        const { assert!(size_of::<T>() <= BLOCK_BYTES && align_of::<T>() <= align_of::<Stage>()) };
        Self { len, fill, array: None }
    }

    /// # Safety
    /// `array` must hold the elements that `fill` gives.
    #[inline(always)]
    pub unsafe fn of_array(self, array: Option<*const u8>) -> Self {
        Self { array: array.map(|array| array.cast()), ..self }
    }

    /// The elements in about `bytes`: a power of two, as the float order needs.
    pub const fn fitting(bytes: usize) -> usize {
        1 << (bytes / size_of::<T>()).ilog2()
    }

    /// Zero for a lazy input.
    pub fn array_bytes(&self) -> usize {
        self.array.map_or(0, |_| self.len * size_of::<T>())
    }

    pub fn threads(&self) -> Threads {
        match self.array {
            Some(_) => team::threads_for(self.len * size_of::<T>(), READ_BYTES_PER_THREAD, true),
            None => team::threads_for(self.len, CLOSURE_CHUNK, true),
        }
    }

    /// One thread works within its first cache. Several take more, so that they meet less often.
    pub fn chunks(&self, threads: Threads) -> Chunks {
        Chunks::even(
            self.len,
            Self::fitting(if threads.count == 1 { BLOCK_BYTES } else { STAGE_BYTES }),
        )
    }

    #[inline(always)]
    pub fn view<'s>(&'s self, stage: &'s mut Stage, range: Range<usize>) -> &'s [T] {
        self.in_array(range.clone()).unwrap_or_else(|| self.load(stage, range))
    }

    #[inline(always)]
    fn in_array(&self, range: Range<usize>) -> Option<&[T]> {
        let array = self.array?;
        assert!(range.start <= range.end && range.end <= self.len);
        // SAFETY: the range is within the array. In place, no one writes a range while it is read.
        Some(unsafe { std::slice::from_raw_parts(array.add(range.start), range.len()) })
    }

    fn load<'s>(&self, stage: &'s mut Stage, range: Range<usize>) -> &'s mut [T] {
        if std::mem::take(&mut stage.held) != range {
            return self.fill(&mut stage.room, range);
        }
        // SAFETY: `inspect` filled it with this range, or the range is empty.
        unsafe { stage.room.slots()[..range.len()].assume_init_mut() }
    }

    fn fill<'r, const BYTES: usize>(
        &self,
        room: &'r mut Room<BYTES>,
        range: Range<usize>,
    ) -> &'r mut [T] {
        assert!(range.start <= range.end && range.end <= self.len);
        let slots = &mut room.slots::<T>()[..range.len()];
        if !range.is_empty() {
            (self.fill)(range, slots.as_mut_ptr().cast());
        }
        // SAFETY: they have been filled.
        unsafe { slots.assume_init_mut() }
    }

    pub fn get(&self, at: usize) -> T {
        assert!(at < self.len);
        let mut value = MaybeUninit::<T>::uninit();
        (self.fill)(at..at + 1, value.as_mut_ptr().cast());
        // SAFETY: `fill` has written it.
        unsafe { value.assume_init() }
    }

    /// The pairwise total of the blocks of `range`, which must be within the input and not empty.
    fn fold<A: Copy>(
        &self,
        range: Range<usize>,
        total: &impl Fn(&[T]) -> A,
        op: &impl Fn(A, A) -> A,
    ) -> A {
        // A whole stage on the stack would double the time of a short call.
        let mut room = Room::<BLOCK_BYTES>::EMPTY;
        let size = if self.array.is_some() { Self::MOST } else { Self::fitting(BLOCK_BYTES) };
        let blocks = (0..range.len().div_ceil(size)).map(|index| {
            let start = range.start + index * size;
            let block = start..range.end.min(start + size);
            total(self.in_array(block.clone()).unwrap_or_else(|| self.fill(&mut room, block)))
        });
        Prefix::join(blocks, op)
    }

    /// The pairwise total of all blocks.
    pub fn reduce<A: Copy + Send + Sync>(
        &self,
        total: impl Fn(&[T]) -> A + Sync,
        op: impl Fn(A, A) -> A + Sync,
    ) -> A {
        let chunks = Chunks::even(self.len, Self::fitting(READ_BYTES_PER_THREAD));
        let fold = |range: Range<usize>| self.fold(range, &total, &op);
        chunks.total(self.threads(), fold, &op)
    }
}

#[derive(Clone, Copy)]
pub enum Outlet<'a> {
    Array(*mut u8),
    Lazy(Drain<'a>),
}

/// A lazy counterpart of a [`Pass`].
#[derive(Clone, Copy)]
pub struct Flow<'a, T> {
    pub feed: Feed<'a, T>,
    outlet: Outlet<'a>,
    /// Whether an element of the input is made from the output's at the same position.
    pub reads_output: bool,
}

// SAFETY: writing through `&Flow` needs `rewrite`, whose caller keeps ranges disjoint.
unsafe impl<T: Send + Sync> Sync for Flow<'_, T> {}

impl<'a, T: Copy + Send + Sync> Flow<'a, T> {
    /// # Safety
    /// The outlet must take the feed's length of elements, for this flow alone.
    #[inline(always)]
    pub unsafe fn new(feed: Feed<'a, T>, outlet: Outlet<'a>, reads_output: bool) -> Self {
        Self { feed, outlet, reads_output }
    }

    /// # Safety
    /// As for `Pass::cast`.
    pub unsafe fn cast<U>(self) -> Flow<'a, U> {
        assert!(size_of::<T>() == size_of::<U>() && align_of::<T>() >= align_of::<U>());
        let feed = Feed {
            len: self.feed.len,
            fill: self.feed.fill,
            array: self.feed.array.map(|array| array.cast()),
        };
        Flow { feed, outlet: self.outlet, reads_output: self.reads_output }
    }

    /// A kernel that works in place, as it does on the stage, must not.
    pub fn streams(&self) -> bool {
        let is_apart = matches!(self.outlet, Outlet::Array(_)) && !self.reads_output;
        is_apart && self.feed.len >= UNCACHED_OUTPUT_BYTES / size_of::<T>()
    }

    /// Calls `kernel` once on each chunk, with the chunk's number.
    pub fn for_each(
        self,
        threads: Threads,
        chunks: Chunks,
        kernel: impl Fn(usize, Pass<'_, T>) + Sync,
    ) {
        team::for_each(threads, chunks.count(), |index| {
            // SAFETY: each index comes once.
            unsafe {
                self.rewrite(&mut Stage::default(), chunks.range(index), |pass| kernel(index, pass))
            };
        });
    }
}

impl<T: Copy + Send + Sync> Data<T> for Flow<'_, T> {
    type Stage = Stage;

    unsafe fn inspect<R>(
        &self,
        stage: &mut Stage,
        range: Range<usize>,
        read: impl FnOnce(&[T]) -> R,
    ) -> R {
        let result = read(self.feed.load(stage, range.clone()));
        stage.held = range;
        result
    }

    #[inline(always)]
    unsafe fn rewrite<R>(
        &self,
        stage: &mut Stage,
        range: Range<usize>,
        kernel: impl FnOnce(Pass<'_, T>) -> R,
    ) -> R {
        assert!(range.start <= range.end && range.end <= self.feed.len);
        // SAFETY: the stage is borrowed, and the caller has this range of the output to itself.
        unsafe {
            match self.outlet {
                Outlet::Array(output) => {
                    let array = self.feed.array.map(|array| array.add(range.start));
                    let input =
                        array.unwrap_or_else(|| self.feed.load(stage, range.clone()).as_ptr());
                    kernel(Pass::new(input, output.cast::<T>().add(range.start), range.len()))
                }
                Outlet::Lazy(drain) => {
                    let values = self.feed.load(stage, range.clone()).as_mut_ptr();
                    let result = kernel(Pass::new(values, values, range.len()));
                    drain(range, values.cast());
                    result
                }
            }
        }
    }
}
