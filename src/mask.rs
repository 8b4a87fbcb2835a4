//! Reductions over some of the elements.

use crate::lazy::Positions;
use crate::ops::Function;
use crate::{Element, Input, map, op, zip};

/// What a reduction takes: an [`Input`], or one that is [`masked`].
pub trait Selection: Sync {
    /// The element type.
    type Item: Element;
    #[doc(hidden)]
    const IS_MASKED: bool;

    /// Every element, whether it is selected or not.
    #[doc(hidden)]
    fn all_values(&self) -> impl Input<Item = Self::Item>;

    #[doc(hidden)]
    fn selected(&self) -> impl Input<Item = bool>;

    /// The elements, with `fill` for those that are not selected.
    #[doc(hidden)]
    fn filled_with(&self, fill: Self::Item) -> impl Input<Item = Self::Item>;
}

/// `function` of each element and whether it is selected.
#[inline(always)]
pub fn with_flags<S: Selection, F: Function<(S::Item, bool)>>(
    selection: &S,
    function: F,
) -> impl Input<Item = F::Output> {
    zip(selection.all_values(), selection.selected(), function)
}

#[inline(always)]
pub fn flagged<T: Element>(selection: &impl Selection<Item = T>) -> impl Input<Item = (T, bool)> {
    with_flags(selection, op!(|value: T, keep: bool| (value, keep)))
}

impl<I: Input> Selection for I {
    type Item = <I as Input>::Item;
    const IS_MASKED: bool = false;

    #[inline(always)]
    fn all_values(&self) -> impl Input<Item = Self::Item> {
        self
    }

    fn selected(&self) -> impl Input<Item = bool> {
        true.flags()
    }

    #[inline(always)]
    fn filled_with(&self, _: Self::Item) -> impl Input<Item = Self::Item> {
        self
    }
}

/// Says which elements count: an [`Input`] of `bool`, such as a [`bitmap`](crate::bitmap), or one
/// `bool` for them all.
pub trait Mask: Sync {
    #[doc(hidden)]
    fn flags(&self) -> impl Input<Item = bool>;
}

impl<I: Input<Item = bool>> Mask for I {
    #[inline(always)]
    fn flags(&self) -> impl Input<Item = bool> {
        self
    }
}

impl Mask for bool {
    #[inline(always)]
    fn flags(&self) -> impl Input<Item = bool> {
        let flag = *self;
        map(Positions(None), op!([flag] |_: u64| flag))
    }
}

/// What [`masked`] returns.
#[derive(Clone, Copy, Debug)]
#[must_use = "a mask does nothing until a reduction reads it"]
pub struct Masked<I, M> {
    input: I,
    mask: M,
}

/// The elements of `input` where `mask` is true, for any reduction. Positions still count them all.
/// The call fails if the lengths differ.
///
/// ```
/// use scanfold::{Queue, Ties, masked};
///
/// let q = Queue::auto()?;
/// let (x, keep) = ([9, 4, 6], [false, true, true]);
/// assert_eq!(q.sum(masked(&x, &keep))?, 10);
/// assert_eq!(q.max_loc(masked(&x, &keep), Ties::First)?, Some((2, 6)));
/// assert_eq!(q.max_val(masked(&x, false))?, None);
/// # Ok::<(), scanfold::Error>(())
/// ```
#[inline(always)]
#[doc(alias = "where")]
pub fn masked<I: Input, M: Mask>(input: I, mask: M) -> Masked<I, M> {
    Masked { input, mask }
}

impl<I: Input, M: Mask> Selection for Masked<I, M> {
    type Item = <I as Input>::Item;
    const IS_MASKED: bool = true;

    #[inline(always)]
    fn all_values(&self) -> impl Input<Item = Self::Item> {
        &self.input
    }

    #[inline(always)]
    fn selected(&self) -> impl Input<Item = bool> {
        self.mask.flags()
    }

    #[inline(always)]
    fn filled_with(&self, fill: Self::Item) -> impl Input<Item = Self::Item> {
        with_flags(
            self,
            op!([fill] |value: <I as Input>::Item, keep: bool| if keep { value } else { fill }),
        )
    }
}
