//! Calls along an axis of one of ndarray's arrays, in the order of its memory.

use crate::buffer::Storage;
use crate::home::Home;
use crate::lines::{self, Lines, element_count};
use crate::ops::{Associative, Sub, Sum};
use crate::{Element, Error, Float, InPlace, Number, Queue, Result, SliceMut, Ties, masked};
use ndarray::{
    Array, ArrayD, ArrayRef, ArrayViewD, ArrayViewMutD, Axis, Dimension, IxDyn, RemoveAxis,
};

/// What [`Queue::along_axis`] returns. Its methods return new arrays: a reduction's lacks the axis, and
/// a scan's has the input's shape. For a lazy input, or the other methods of [`Lines`], give the arrays to
/// [`Queue::along`], as in `q.along(a.shape(), 1).inclusive_scan(cast(&a), &mut wide, Sum)`.
///
/// Each fails if the array has no such axis, the mask does not fit, or memory cannot be had.
#[derive(Clone, Debug)]
#[must_use = "an axis does nothing until one of its methods is called"]
pub struct AlongAxis<'a, const IS_MASKED: bool = false> {
    queue: &'a Queue,
    axis: usize,
    mask: Option<ArrayViewD<'a, bool>>,
}

impl Queue {
    /// The lines along an axis of ndarray's arrays and views, whatever their layout.
    ///
    /// ```
    /// use ndarray::{Axis, array};
    /// use scanfold::{Queue, Ties};
    ///
    /// let (q, x) = (Queue::auto()?, array![[1, 5, 3], [4, 2, 6]]);
    /// assert_eq!(q.along_axis(Axis(0)).sum(&x)?, array![5, 7, 9]);
    /// assert_eq!(q.along_axis(Axis(0)).cumsum(&x.t())?, array![[1, 4], [6, 6], [9, 12]]);
    ///
    /// let is_small = x.mapv(|v| v < 5);
    /// assert_eq!(q.along_axis(Axis(1)).masked(&is_small).max_loc(&x, Ties::First)?, array![2, 0]);
    /// # Ok::<(), scanfold::Error>(())
    /// ```
    #[doc(alias = "sum_axis", alias = "fold_axis", alias = "accumulate_axis_inplace")]
    pub fn along_axis(&self, axis: Axis) -> AlongAxis<'_> {
        AlongAxis { queue: self, axis: axis.index(), mask: None }
    }
}

/// How to turn an array so that it is row-major, if any way does.
struct Turn {
    /// The axes from the slowest in memory to the fastest.
    order: Vec<usize>,
    /// Those that run backwards. The call's own axis keeps its direction.
    inverted: Vec<usize>,
    /// The turned shape, and where the call's axis is in it.
    shape: Vec<usize>,
    axis: usize,
}

impl Turn {
    fn of(shape: &[usize], strides: &[isize], axis: usize) -> Result<Self> {
        let mut order: Vec<usize> = (0..shape.len()).collect();
        order.sort_by_key(|axis| std::cmp::Reverse(strides[*axis].unsigned_abs()));
        let inverted =
            (0..shape.len()).filter(|other| *other != axis && strides[*other] < 0).collect();
        let turned = order.iter().position(|other| *other == axis);
        let turned =
            turned.ok_or_else(|| Error::Shape(format!("shape {shape:?} has no axis {axis}")))?;
        Ok(Self {
            shape: order.iter().map(|axis| shape[*axis]).collect(),
            order,
            inverted,
            axis: turned,
        })
    }

    fn apply<S: ndarray::RawData>(
        &self,
        mut array: ndarray::ArrayBase<S, IxDyn>,
    ) -> ndarray::ArrayBase<S, IxDyn> {
        self.inverted.iter().for_each(|axis| array.invert_axis(Axis(*axis)));
        array.permuted_axes(&self.order[..])
    }

    /// A new array in the turned layout, with a reduced axis as one of length 1.
    ///
    /// # Safety
    /// As for `Storage::filled`.
    unsafe fn result<T: Element>(
        &self,
        reduces: bool,
        fill: impl FnOnce(SliceMut<'_, T>) -> Result<()>,
    ) -> Result<ArrayD<T>> {
        let mut shape = self.shape.clone();
        if reduces {
            shape[self.axis] = 1;
        }
        // SAFETY: passed on to the caller.
        let values =
            unsafe { Storage::filled(Home::Host, element_count(&shape)?, fill) }?.into_vec();
        let mut back = self.order.clone();
        self.order.iter().enumerate().for_each(|(turned, axis)| back[*axis] = turned);
        let array = ArrayD::from_shape_vec(shape, values)
            .map_err(|error| Error::Shape(error.to_string()))?;
        let mut array = array.permuted_axes(back);
        self.inverted.iter().for_each(|axis| array.invert_axis(Axis(*axis)));
        Ok(array)
    }
}

type Turned<'a> = Lines<'a, lines::Axis<'a>>;

macro_rules! reductions {
    ($($(#[$doc:meta])* $name:ident<T: $bound:ident>($($argument:ident: $ty:ty),*) -> $result:ty;)*) => {$(
        $(#[$doc])*
        pub fn $name<T: $bound, D: RemoveAxis>(&self, array: &ArrayRef<T, D>, $($argument: $ty),*) -> Result<Array<$result, D::Smaller>> {
            // SAFETY: a reduction along an axis writes every line's result, and reads none.
            unsafe {
                self.reduced(array, |lines, input, mask, output| match mask {
                    Some(mask) if const { IS_MASKED } => lines.$name(masked(input, mask), output, $($argument),*),
                    _ => lines.$name(input, output, $($argument),*),
                })
            }
        }
    )*};
}

macro_rules! locations {
    ($($name:ident),*) => {$(
        #[doc = concat!("The positions and values of [`Lines::", stringify!($name), "`].")]
        #[allow(clippy::type_complexity)]
        pub fn $name<T: Element, D: RemoveAxis>(&self, array: &ArrayRef<T, D>, ties: Ties) -> Result<(Array<usize, D::Smaller>, Array<T, D::Smaller>)> {
            let mut values = None;
            // SAFETY: the one call writes every line's result to both, and reads none.
            let positions = unsafe {
                self.reduced(array, |_, _, _, positions| {
                    let found = self.reduced(array, |lines, input, mask, output| match mask {
                        Some(mask) if const { IS_MASKED } => lines.$name(masked(input, mask), positions, output, ties),
                        _ => lines.$name(input, positions, output, ties),
                    });
                    found.map(|found| values = Some(found))
                })
            }?;
            Ok((positions, values.expect("the call succeeded")))
        }
    )*};
}

#[allow(clippy::missing_errors_doc)]
impl<const IS_MASKED: bool> AlongAxis<'_, IS_MASKED> {
    reductions! {
        /// See [`Lines::reduce`].
        reduce<T: Element>(init: T, op: impl Associative<T>) -> T;
        /// See [`Lines::sum`].
        sum<T: Number>() -> T;
        /// See [`Lines::max_val`].
        max_val<T: Element>() -> T;
        /// See [`Lines::min_val`].
        min_val<T: Element>() -> T;
        /// See [`Lines::max_loc`].
        max_loc<T: Element>(ties: Ties) -> usize;
        /// See [`Lines::min_loc`].
        min_loc<T: Element>(ties: Ties) -> usize;
        /// See [`Lines::norm2`].
        norm2<T: Float>() -> T;
    }

    locations!(max_loc_val, min_loc_val);

    /// # Safety
    /// `call` must write all of its output, and read none.
    unsafe fn reduced<T: Element, U: Element, D: RemoveAxis>(
        &self,
        array: &ArrayRef<T, D>,
        call: impl FnOnce(
            Turned<'_>,
            ArrayViewD<'_, T>,
            Option<ArrayViewD<'_, bool>>,
            SliceMut<'_, U>,
        ) -> Result<()>,
    ) -> Result<Array<U, D::Smaller>> {
        let turn = Turn::of(array.shape(), array.strides(), self.axis)?;
        let mask = self.mask.as_ref().map(|mask| {
            let misfit = || {
                Error::Shape(format!(
                    "a mask of shape {:?} does not fit shape {:?}",
                    mask.shape(),
                    array.shape()
                ))
            };
            mask.broadcast(array.shape()).map(|mask| turn.apply(mask)).ok_or_else(misfit)
        });
        let (input, mask) = (turn.apply(array.view().into_dyn()), mask.transpose()?);
        // SAFETY: passed on to the caller.
        let result = unsafe {
            turn.result(true, |output| {
                call(self.queue.along(&turn.shape, turn.axis), input, mask, output)
            })
        }?;
        Ok(result
            .index_axis_move(Axis(self.axis), 0)
            .into_dimensionality()
            .expect("one axis is gone"))
    }
}

#[allow(clippy::missing_errors_doc)]
impl<'a> AlongAxis<'a> {
    /// Makes reductions take only the elements where `mask` is true. It is broadcast to their shape.
    pub fn masked<D: Dimension>(self, mask: &'a ArrayRef<bool, D>) -> AlongAxis<'a, true> {
        AlongAxis { queue: self.queue, axis: self.axis, mask: Some(mask.view().into_dyn()) }
    }

    /// See [`Lines::inclusive_scan`].
    pub fn scanned<T: Element, D: Dimension>(
        &self,
        array: &ArrayRef<T, D>,
        op: impl Associative<T>,
    ) -> Result<Array<T, D>> {
        // SAFETY: a scan writes every element, and reads only the input.
        unsafe { self.swept(array, |lines, input, output| lines.inclusive_scan(input, output, op)) }
    }

    /// See [`Lines::exclusive_scan`].
    pub fn scanned_exclusive<T: Element, D: Dimension>(
        &self,
        array: &ArrayRef<T, D>,
        init: T,
        op: impl Associative<T>,
    ) -> Result<Array<T, D>> {
        // SAFETY: as above.
        unsafe {
            self.swept(array, |lines, input, output| lines.exclusive_scan(input, output, init, op))
        }
    }

    /// [`scanned`](Self::scanned) with [`Sum`].
    pub fn cumsum<T: Number, D: Dimension>(&self, array: &ArrayRef<T, D>) -> Result<Array<T, D>> {
        self.scanned(array, Sum)
    }

    /// [`Lines::adjacent_difference`] with [`Sub`].
    pub fn differences<T: Number, D: Dimension>(
        &self,
        array: &ArrayRef<T, D>,
    ) -> Result<Array<T, D>> {
        // SAFETY: a difference writes every element, and reads only the input.
        unsafe {
            self.swept(array, |lines, input, output| lines.adjacent_difference(input, output, Sub))
        }
    }

    /// [`Lines::inclusive_scan`] over the array's own elements.
    pub fn scan_in_place<T: Element, D: Dimension>(
        &self,
        array: &mut ArrayRef<T, D>,
        op: impl Associative<T>,
    ) -> Result<()> {
        let turn = Turn::of(array.shape(), array.strides(), self.axis)?;
        let output: ArrayViewMutD<'_, T> = turn.apply(array.view_mut().into_dyn());
        self.queue.along(&turn.shape, turn.axis).inclusive_scan(InPlace, output, op)
    }

    /// # Safety
    /// As for `reduced`.
    unsafe fn swept<T: Element, D: Dimension>(
        &self,
        array: &ArrayRef<T, D>,
        call: impl FnOnce(Turned<'_>, ArrayViewD<'_, T>, SliceMut<'_, T>) -> Result<()>,
    ) -> Result<Array<T, D>> {
        let turn = Turn::of(array.shape(), array.strides(), self.axis)?;
        let input = turn.apply(array.view().into_dyn());
        // SAFETY: passed on to the caller.
        let result = unsafe {
            turn.result(false, |output| {
                call(self.queue.along(&turn.shape, turn.axis), input, output)
            })
        }?;
        Ok(result.into_dimensionality().expect("it has the input's rank"))
    }
}
