//! The least and greatest elements, and where they are.

pub(crate) mod reductions;

use crate::device::Gpu;
use crate::element::order::{is_worst, worst};
use crate::element::{Kind, from_low_bits};
use crate::gpu::Program;
use crate::gpu::bindings::SF_LAST;
use crate::mask::{flagged, with_flags};
use crate::ops::internal::Extreme;
use crate::ops::{Associative, BitOr, Max, Min};
use crate::reduce::describe_pairwise;
use crate::reduction::{Direct, Reduction, both};
use crate::staging::Parts;
use crate::{Element, Input, Queue, Result, Selection, op};
use reductions::{locating, masked_extreme, masked_locating};

/// Which position a search gives, of several whose elements are equally extreme.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ties {
    /// The lowest.
    #[default]
    First,
    /// The highest, as with Fortran's `BACK`.
    #[doc(alias = "BACK")]
    Last,
}

impl Queue {
    /// The greatest element, or `None` if nothing is selected. NaN is skipped unless all are NaN, and
    /// +0 is above -0.
    ///
    /// # Errors
    /// As for [`reduce`](Self::reduce).
    #[inline]
    #[doc(alias = "MAXVAL", alias = "nanmax", alias = "amax")]
    pub fn max_val<T: Element>(&self, input: impl Selection<Item = T>) -> Result<Option<T>> {
        self.extreme::<T, _, true>(&input, Max)
    }

    /// The least element: see [`max_val`](Self::max_val).
    ///
    /// # Errors
    /// As for [`reduce`](Self::reduce).
    #[inline]
    #[doc(alias = "MINVAL", alias = "nanmin", alias = "amin")]
    pub fn min_val<T: Element>(&self, input: impl Selection<Item = T>) -> Result<Option<T>> {
        self.extreme::<T, _, false>(&input, Min)
    }

    /// The position and value of the greatest element, or `None` if nothing is selected. NaN is
    /// skipped unless all are NaN, and -0 ties with +0.
    ///
    /// ```
    /// use scanfold::{Queue, Ties};
    ///
    /// let q = Queue::auto()?;
    /// assert_eq!(q.max_loc(&[7.0, f32::NAN, 7.0, 2.0], Ties::Last)?, Some((2, 7.0)));
    /// assert_eq!(q.max_loc(&[*b"fig", *b"yam", *b"pea"], Ties::First)?, Some((1, *b"yam")));
    /// # Ok::<(), scanfold::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`reduce`](Self::reduce).
    #[inline]
    #[doc(alias = "MAXLOC", alias = "argmax", alias = "nanargmax", alias = "max_element")]
    pub fn max_loc<T: Element>(
        &self,
        input: impl Selection<Item = T>,
        ties: Ties,
    ) -> Result<Option<(usize, T)>> {
        self.extreme_at::<T, _, true>(&input, ties)
    }

    /// The position and value of the least element: see [`max_loc`](Self::max_loc).
    ///
    /// # Errors
    /// As for [`reduce`](Self::reduce).
    #[inline]
    #[doc(alias = "MINLOC", alias = "argmin", alias = "nanargmin", alias = "min_element")]
    pub fn min_loc<T: Element>(
        &self,
        input: impl Selection<Item = T>,
        ties: Ties,
    ) -> Result<Option<(usize, T)>> {
        self.extreme_at::<T, _, false>(&input, ties)
    }

    /// [`min_val`](Self::min_val) and [`max_val`](Self::max_val), in one pass.
    ///
    /// # Errors
    /// As for [`reduce`](Self::reduce).
    #[doc(alias = "minmax")]
    pub fn min_max_val<T: Element, S: Selection<Item = T>>(
        &self,
        input: S,
    ) -> Result<Option<(T, T)>> {
        if const { !S::IS_MASKED } {
            return self.range_of(&input.all_values());
        }
        let (least, greatest) = (masked_extreme::<T, false>(Min), masked_extreme::<T, true>(Max));
        let found = self.total_of(&flagged(&input), &both(&least, &greatest))?;
        Ok(found.and_then(|((least, any), (greatest, _))| any.then_some((least, greatest))))
    }

    /// [`min_loc`](Self::min_loc) and [`max_loc`](Self::max_loc), in one pass.
    ///
    /// # Errors
    /// As for [`reduce`](Self::reduce).
    #[doc(alias = "minmax_element", alias = "argminmax")]
    pub fn min_max_loc<T: Element, S: Selection<Item = T>>(
        &self,
        input: S,
        ties: Ties,
    ) -> Result<Option<[(usize, T); 2]>> {
        let found = if const { S::IS_MASKED } {
            let (least, greatest) =
                (masked_locating::<T, usize, false>(ties), masked_locating::<T, usize, true>(ties));
            self.total_of(&flagged(&input), &both(&least, &greatest))?
        } else {
            let (least, greatest) =
                (locating::<T, usize, false>(ties), locating::<T, usize, true>(ties));
            self.total_of(&input.all_values(), &both(&least, &greatest))?
        };
        let found = found.filter(|(least, _)| least.1 != usize::MAX);
        Ok(found.map(|(least, greatest)| [(least.1, least.0), (greatest.1, greatest.0)]))
    }

    /// A GPU joins narrow integers as words, since a pair of them takes longer to unpack than to compare.
    #[inline]
    fn range_of<T: Element>(&self, input: &impl Input<Item = T>) -> Result<Option<(T, T)>> {
        let range = both(&Direct(Min), &Direct(Max));
        if const { !matches!(T::KIND, Some(Kind::Signed(..=2) | Kind::Unsigned(..=2))) } {
            return self.total_of(input, &range);
        }
        let wide = both::<i32, _, _>(&Direct(Min), &Direct(Max));
        let describe = |program: &mut Program| {
            let input = input.describe_input(program);
            let input = program.name(|_| format!("Map<As<i32>, {input}>"));
            describe_pairwise(program, &wide, input)
        };
        let narrowed = |(least, greatest): (i32, i32), _: usize| {
            (from_low_bits(least as u128), from_low_bits(greatest as u128))
        };
        // SAFETY: the parts have the described kernel, and the listed arrays on their GPU.
        let on_gpu = |gpu: &Gpu, parts: Parts<'_>| unsafe {
            gpu.reduce(parts, narrowed, |a, b| range.join(a, b))
        };
        self.total_with(input, &range, describe, on_gpu)
    }

    /// What is not selected is made the worst of values. Only if that wins does the mask matter.
    #[inline(always)]
    fn extreme<T: Element, S: Selection<Item = T>, const LARGEST: bool>(
        &self,
        input: &S,
        op: impl Associative<T>,
    ) -> Result<Option<T>> {
        let found = self.total(input.filled_with(worst::<T, LARGEST>()), None, op)?;
        if const { S::IS_MASKED } && found.is_some_and(is_worst::<T, LARGEST>) {
            let any =
                self.total_of(&with_flags(input, op!(|_: T, keep: bool| keep)), &Direct(BitOr))?;
            return Ok(found.filter(|_| any == Some(true)));
        }
        Ok(found)
    }

    #[inline(always)]
    fn extreme_at<T: Element, S: Selection<Item = T>, const LARGEST: bool>(
        &self,
        input: &S,
        ties: Ties,
    ) -> Result<Option<(usize, T)>> {
        let found =
            self.locate::<T, _, LARGEST>(&input.filled_with(worst::<T, LARGEST>()), ties)?;
        if const { S::IS_MASKED } && found.is_some_and(|(_, value)| is_worst::<T, LARGEST>(value)) {
            let pairs = flagged(input);
            let found = self.total_of(&pairs, &masked_locating::<T, usize, LARGEST>(ties))?;
            return Ok(found
                .filter(|found| found.1 != usize::MAX)
                .map(|(value, at, _)| (at, value)));
        }
        Ok(found)
    }

    #[inline]
    fn locate<T: Element, I: Input<Item = T>, const LARGEST: bool>(
        &self,
        input: &I,
        ties: Ties,
    ) -> Result<Option<(usize, T)>> {
        let reduction = locating::<T, usize, LARGEST>(ties);
        let Some(builtin) = (const { Extreme::<LARGEST>::builtin::<T>() }) else {
            return Ok(self.total_of(input, &reduction)?.map(|(value, at, _)| (at, value)));
        };
        let describe = |program: &mut Program| {
            program.admit::<[u64; 2]>();
            program.args.flags |= if ties == Ties::Last { SF_LAST } else { 0 };
            let input = input.describe_input(program);
            let (op, input) = program.builtin(builtin, input, I::IS_PLAIN);
            program.name(|_| format!("Locate, {op}, {input}"))
        };
        let on_gpu = |gpu: &Gpu, parts: Parts<'_>| {
            // These positions count from the array's start, so a total has no length to add.
            let located = |[at, bits]: [u64; 2], before: usize| {
                (from_low_bits::<T>(bits.into()), before + at as usize, 0)
            };
            // SAFETY: the parts have the described kernel, and the listed arrays on their GPU.
            unsafe { gpu.reduce(parts, located, |a, b| reduction.join(a, b)) }
        };
        Ok(self.total_with(input, &reduction, describe, on_gpu)?.map(|(value, at, _)| (at, value)))
    }
}
