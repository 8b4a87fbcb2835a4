//! An input and an output of one length, which may be the same memory.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::slice;

/// Either two disjoint slices, of which the output may be uninitialised, or one slice twice.
pub struct Pass<'a, T> {
    input: *const T,
    output: *mut T,
    len: usize,
    borrow: PhantomData<&'a mut [T]>,
}

/// A pass as safe slices.
pub enum Sides<'a, T> {
    Apart(&'a [T], &'a mut [MaybeUninit<T>]),
    InPlace(&'a mut [T]),
}

// SAFETY: a pass stands for a `&[T]` and a `&mut [T]`, and shares them no further than those do.
unsafe impl<T: Send + Sync> Send for Pass<'_, T> {}
// SAFETY: as above; writing through `&Pass` needs `part`, whose caller keeps parts disjoint.
unsafe impl<T: Send + Sync> Sync for Pass<'_, T> {}

impl<'a, T: Copy> Pass<'a, T> {
    /// # Safety
    /// For `'a`, `input` must be valid for `len` reads and `output` for `len` writes by this pass
    /// alone. They must be equal or not overlap.
    #[inline(always)]
    pub unsafe fn new(input: *const T, output: *mut T, len: usize) -> Self {
        Self { input, output, len, borrow: PhantomData }
    }

    /// # Safety
    /// Every `T` must be a valid `U`, and every `U` that is written must be a valid `T`.
    #[inline(always)]
    pub unsafe fn cast<U: Copy>(self) -> Pass<'a, U> {
        assert!(size_of::<T>() == size_of::<U>() && align_of::<T>() >= align_of::<U>());
        // SAFETY: the layouts agree, and the caller vouches for the values.
        unsafe { Pass::new(self.input.cast(), self.output.cast(), self.len) }
    }

    /// # Safety
    /// While the part lives, nothing else may use its range.
    #[inline(always)]
    pub unsafe fn part(&self, range: Range<usize>) -> Pass<'_, T> {
        assert!(range.start <= range.end && range.end <= self.len);
        // SAFETY: the range is within both sides, and the caller makes it exclusive.
        unsafe { Pass::new(self.input.add(range.start), self.output.add(range.start), range.len()) }
    }

    #[inline(always)]
    pub fn in_rows<const WIDTH: usize>(self) -> Pass<'a, [T; WIDTH]> {
        assert!(self.len.is_multiple_of(WIDTH));
        // SAFETY: an array is its elements, and the rows cover the same ranges.
        unsafe { Pass::new(self.input.cast(), self.output.cast(), self.len / WIDTH) }
    }

    /// For a call that is not inlined. A plain move would keep the pass in memory and copy it with a
    /// load wider than its stores, which stalls for longer than a short scan takes.
    #[inline(always)]
    pub fn rebuilt(self) -> Self {
        Self { input: self.input, output: self.output, len: self.len, borrow: PhantomData }
    }

    /// Splits off the first `len` elements, or all if there are fewer.
    #[inline(always)]
    pub fn take(&mut self, len: usize) -> Self {
        let len = len.min(self.len);
        // SAFETY: the two passes divide this one's range between them.
        unsafe {
            let head = Self::new(self.input, self.output, len);
            *self = Self::new(self.input.add(len), self.output.add(len), self.len - len);
            head
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline(always)]
    pub fn is_in_place(&self) -> bool {
        std::ptr::eq(self.input, self.output)
    }

    #[inline(always)]
    pub fn input(&self) -> &[T] {
        // SAFETY: the input is initialised, and every write needs `&mut self` or an exclusive part.
        unsafe { slice::from_raw_parts(self.input, self.len) }
    }

    /// Writes `values` from the output's element `at` on.
    #[inline(always)]
    pub fn write(&mut self, at: usize, values: &[T]) {
        // SAFETY: the range is in bounds, and `values` cannot borrow from `self`.
        unsafe {
            self.output(at, values.len()).copy_from_nonoverlapping(values.as_ptr(), values.len())
        }
    }

    /// The address of `len` elements of the output.
    #[inline(always)]
    pub fn output(&mut self, at: usize, len: usize) -> *mut T {
        assert!(at <= self.len && len <= self.len - at);
        self.output.wrapping_add(at)
    }

    /// The elements from the output's element `at` to the next multiple of `bytes`.
    #[inline(always)]
    pub fn len_to_alignment(&self, at: usize, bytes: usize) -> usize {
        self.output.wrapping_add(at).align_offset(bytes)
    }

    /// Slices tell the compiler what cannot overlap, which it needs in order to vectorise.
    #[inline(always)]
    pub fn sides(self) -> Sides<'a, T> {
        // SAFETY: the pass is consumed, and its sides are either one slice or disjoint.
        unsafe {
            if self.is_in_place() {
                Sides::InPlace(slice::from_raw_parts_mut(self.output, self.len))
            } else {
                let output = slice::from_raw_parts_mut(self.output.cast(), self.len);
                Sides::Apart(slice::from_raw_parts(self.input, self.len), output)
            }
        }
    }

    /// Writes `step(state, element)` for each element and the state beside it.
    #[inline(always)]
    pub fn map_with(self, states: &mut [T], step: impl Fn(&mut T, T) -> T) {
        assert_eq!(states.len(), self.len);
        match self.sides() {
            Sides::Apart(input, output) => {
                for ((value, slot), state) in input.iter().zip(output).zip(states) {
                    slot.write(step(state, *value));
                }
            }
            Sides::InPlace(values) => {
                for (value, state) in values.iter_mut().zip(states) {
                    *value = step(state, *value);
                }
            }
        }
    }

    /// Writes `step(group)` for the `N` elements from `first` on, and those each `stride` further.
    #[inline(always)]
    pub fn map_strided<const N: usize>(
        &mut self,
        first: usize,
        stride: usize,
        mut step: impl FnMut([T; N]) -> [T; N],
    ) {
        let (mut at, end) = (first, (self.len + 1).saturating_sub(N));
        while at < end {
            // SAFETY: the group is within both sides, and is read whole before it is written.
            unsafe {
                let results = step(self.input.add(at).cast::<[T; N]>().read());
                self.output.add(at).cast::<[T; N]>().write(results);
            }
            at += stride;
        }
    }

    /// The plain scan. Writes `result` of the total before or after each element, and returns the last.
    #[inline(always)]
    pub fn scan<A: Copy>(
        self,
        mut total: A,
        exclusive: bool,
        step: impl Fn(A, T) -> A,
        result: impl Fn(A) -> T,
    ) -> A {
        if exclusive {
            self.map(|value| {
                let next = step(total, value);
                result(std::mem::replace(&mut total, next))
            });
        } else {
            self.map(|value| {
                total = step(total, value);
                result(total)
            });
        }
        total
    }

    /// Writes `step(element)` for each element, in order.
    #[inline(always)]
    pub fn map(self, mut step: impl FnMut(T) -> T) {
        match self.sides() {
            Sides::Apart(input, output) => {
                for (value, slot) in input.iter().zip(output) {
                    slot.write(step(*value));
                }
            }
            Sides::InPlace(values) => {
                for value in values {
                    *value = step(*value);
                }
            }
        }
    }
}
