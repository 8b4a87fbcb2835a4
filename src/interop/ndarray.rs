//! ndarray's arrays and views as operands, in row-major order. One in another layout is copied,
//! whole or a block at a time.

use crate::buffer::Storage;
use crate::cpu::{BYTES_PER_THREAD, team};
use crate::home::Home;
use crate::operand::Owner;
use crate::source::{Sink, array_source};
use crate::{Element, Input, Output, Queue, Result, Slice, SliceMut};
use ndarray::{Array1, ArrayBase, ArrayView, ArrayViewMut, Axis, Data, DataMut, Dimension, Zip};
use std::mem::MaybeUninit;
use std::sync::Mutex;

/// Both sides of a block fit the first cache, whichever way each is laid out.
const BLOCK_BYTES: usize = 16 << 10;
const TASK_BYTES: usize = 256 << 10;
/// Up to this many elements, a loop is quicker than a call of `memcpy`.
const SHORT_ROW: usize = 4;

pub trait Scattered: Sync {
    /// Whether each axis has a longer stride than those after it.
    fn is_in_order(&self) -> bool;

    /// # Safety
    /// `to` must be room for `len` elements, which the array must have after its `first`.
    unsafe fn gather(&self, first: usize, len: usize, to: *mut u8);

    /// # Safety
    /// `from` must hold all its elements, and the array must be borrowed exclusively.
    unsafe fn scatter(&self, from: *const u8);
}

impl<T: Element, S: Data<Elem = T> + Sync, D: Dimension> Scattered for ArrayBase<S, D> {
    fn is_in_order(&self) -> bool {
        let axes = self.shape().iter().zip(self.strides()).filter(|(len, _)| **len > 1);
        axes.map(|(_, stride)| stride.unsigned_abs()).chain([0]).is_sorted_by(|a, b| a > b)
    }

    unsafe fn gather(&self, first: usize, len: usize, to: *mut u8) {
        // SAFETY: passed on to the caller.
        let slots = unsafe { std::slice::from_raw_parts_mut(to.cast::<MaybeUninit<T>>(), len) };
        if len < self.len() {
            // SAFETY: these are the array's own layout, and the caller keeps within its elements.
            return unsafe {
                read_range(self.as_ptr(), self.shape(), self.strides(), first, slots)
            };
        }
        assign(
            ArrayViewMut::from_shape(self.raw_dim(), slots).expect("it has room for them"),
            self.view(),
        );
    }

    unsafe fn scatter(&self, from: *const u8) {
        // SAFETY: passed on to the caller. An array's pointer keeps the rights that it was made with,
        // and only elements are written.
        unsafe {
            let mut to = self.raw_view().cast::<MaybeUninit<T>>();
            let mut from = ArrayView::from_shape_ptr(self.raw_dim(), from.cast::<T>());
            for axis in (0..self.ndim()).map(Axis).filter(|axis| self.stride_of(*axis) < 0) {
                to.invert_axis(axis);
                from.invert_axis(axis);
            }
            let mut strides = to.raw_dim();
            strides
                .slice_mut()
                .iter_mut()
                .zip(to.strides())
                .for_each(|(own, stride)| *own = stride.unsigned_abs());
            let shape = ndarray::ShapeBuilder::strides(to.raw_dim(), strides);
            assign(ArrayViewMut::from_shape_ptr(shape, to.as_ptr().cast_mut()), from);
        }
    }
}

/// Copies elements in row-major order, from number `first` on.
///
/// # Safety
/// `origin` must be the first element of an array of that layout, which has all those elements.
unsafe fn read_range<T: Element>(
    origin: *const T,
    shape: &[usize],
    strides: &[isize],
    first: usize,
    mut slots: &mut [MaybeUninit<T>],
) {
    let size: usize = shape.iter().skip(1).product();
    let stride = strides.first().copied().unwrap_or(0);
    let part_at = |index: usize| origin.wrapping_offset(index as isize * stride);
    // SAFETY: each index is within its axis, since each element is within the array.
    unsafe {
        if size <= 1 {
            return read_row(part_at(first), stride, slots);
        }
        let (mut index, mut skipped) = (first / size, first % size);
        while let Some(part @ [_, ..]) = slots.split_off_mut(..slots.len().min(size - skipped)) {
            match strides[1..] {
                [inner] => read_row(part_at(index).offset(skipped as isize * inner), inner, part),
                _ => read_range(part_at(index), &shape[1..], &strides[1..], skipped, part),
            }
            (index, skipped) = (index + 1, 0);
        }
    }
}

/// # Safety
/// From `from` on, there must be an element at each stride for each slot.
#[inline(always)]
unsafe fn read_row<T: Element>(from: *const T, stride: isize, slots: &mut [MaybeUninit<T>]) {
    // SAFETY: passed on to the caller.
    unsafe {
        if stride == 1 && slots.len() > SHORT_ROW {
            return from.copy_to_nonoverlapping(slots.as_mut_ptr().cast(), slots.len());
        }
        for (at, slot) in slots.iter_mut().enumerate() {
            slot.write(from.offset(at as isize * stride).read());
        }
    }
}

type Sides<'a, T, D> = (ArrayViewMut<'a, MaybeUninit<T>, D>, ArrayView<'a, T, D>);

/// Copies between any two layouts, in blocks and on the pool's threads.
pub fn assign<'a, T: Element, D: Dimension>(
    to: ArrayViewMut<'a, MaybeUninit<T>, D>,
    from: ArrayView<'a, T, D>,
) {
    let copy = |task: Sides<'_, T, D>| {
        in_blocks(task, BLOCK_BYTES, &mut |(to, from)| {
            Zip::from(to).and(from).for_each(|slot, value| _ = slot.write(*value))
        });
    };
    let threads = team::threads_for(from.len() * size_of::<T>(), BYTES_PER_THREAD, false);
    if threads.count == 1 {
        return copy((to, from));
    }
    let mut tasks: Vec<Mutex<Option<Sides<'_, T, D>>>> = Vec::new();
    in_blocks((to, from), TASK_BYTES, &mut |task| tasks.push(Mutex::new(Some(task))));
    team::for_each(threads, tasks.len(), |index| {
        copy(tasks[index].lock().unwrap().take().expect("each comes once"))
    });
}

/// Halves the longest axis until a block is at most `bytes`.
fn in_blocks<'a, T, D: Dimension>(
    (to, from): Sides<'a, T, D>,
    bytes: usize,
    visit: &mut impl FnMut(Sides<'a, T, D>),
) {
    if from.len() * size_of::<T>() <= bytes {
        return visit((to, from));
    }
    let axis = (0..from.ndim())
        .rev()
        .map(Axis)
        .max_by_key(|axis| from.len_of(*axis))
        .expect("it has several elements");
    let half = from.len_of(axis) / 2;
    let (to, from) = (to.split_at(axis, half), from.split_at(axis, half));
    in_blocks((to.0, from.0), bytes, visit);
    in_blocks((to.1, from.1), bytes, visit);
}

#[inline]
fn view_of<T: Element, S: Data<Elem = T> + Sync, D: Dimension>(
    array: &ArrayBase<S, D>,
) -> Slice<'_, T> {
    // SAFETY: the array is borrowed, and has that many elements from its first on.
    let scattered = || unsafe { Slice::new(std::ptr::null(), array.len(), Home::Scattered(array)) };
    array.as_slice().map_or_else(scattered, Slice::from)
}

#[inline]
fn view_mut_of<T: Element, S: DataMut<Elem = T> + Sync, D: Dimension>(
    array: &mut ArrayBase<S, D>,
) -> SliceMut<'_, T> {
    // A shared array gets elements of its own here.
    let (address, len) = (array.as_mut_ptr(), array.len());
    let (address, home) = if array.is_standard_layout() {
        (address, Home::Host)
    } else {
        (std::ptr::null_mut(), Home::Scattered(array))
    };
    // SAFETY: the array is borrowed exclusively, and shares its elements with no other.
    unsafe { SliceMut::new(address, len, home) }
}

array_source!([T: Element, S: Data<Elem = T> + Sync, D: Dimension] ArrayBase<S, D>, |array| view_of(array), const MAY_HAVE_GAPS: bool = true;);

impl<T: Element, S: Data<Elem = T> + Sync, D: Dimension> Input for ArrayBase<S, D> {
    type Item = T;
    type Owned = Array1<T>;
}

impl<T: Element, S: DataMut<Elem = T> + Sync, D: Dimension> Output for &mut ArrayBase<S, D> {
    type Item = T;

    fn as_sink(&mut self) -> impl Sink<Value = T> {
        view_mut_of(self)
    }
}

impl<T: Element, D: Dimension> Output for ArrayViewMut<'_, T, D> {
    type Item = T;

    fn as_sink(&mut self) -> impl Sink<Value = T> {
        view_mut_of(self)
    }
}

impl<T: Element> Owner<T> for Array1<T> {
    type Of<U: Element> = Array1<U>;

    unsafe fn filled(
        _: &Queue,
        len: usize,
        fill: impl FnOnce(SliceMut<'_, T>) -> Result<()>,
    ) -> Result<Self> {
        // SAFETY: passed on to the caller.
        unsafe { Storage::filled(Home::Host, len, fill) }.map(|storage| storage.into_vec().into())
    }
}
