//! ndarray's arrays and views as operands, in row-major order. One in another layout is copied.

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

pub trait Scattered: Sync {
    /// # Safety
    /// `to` must be room for `len` elements, which the array must have after its `first`.
    unsafe fn gather(&self, first: usize, len: usize, to: *mut u8);

    /// # Safety
    /// `from` must hold all its elements, and the array must be borrowed exclusively.
    unsafe fn scatter(&self, from: *const u8);
}

impl<T: Element, S: Data<Elem = T> + Sync, D: Dimension> Scattered for ArrayBase<S, D> {
    unsafe fn gather(&self, first: usize, len: usize, to: *mut u8) {
        // SAFETY: passed on to the caller.
        let slots = unsafe { std::slice::from_raw_parts_mut(to.cast::<MaybeUninit<T>>(), len) };
        if len < self.len() {
            return slots
                .iter_mut()
                .zip(self.iter().skip(first))
                .for_each(|(slot, value)| _ = slot.write(*value));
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

array_source!([T: Element, S: Data<Elem = T> + Sync, D: Dimension] ArrayBase<S, D>, |array| view_of(array));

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
