//! Reductions of each line.

use super::sinks::Both;
use super::{Call, Division, Lines, Seed};
use crate::element::order::bound;
use crate::element::zeroed;
use crate::expression::cast;
use crate::extrema::reductions::{Located, locating, masked_extreme, masked_locating, nothing};
use crate::lazy::Converted;
use crate::mask::flagged;
use crate::ops::{Associative, Function, Max, Min, Sum};
use crate::reduction::{Direct, Reduction, both, optional};
use crate::source::Sink;
use crate::{
    Element, Error, Float, Index, Input, Number, Output, Result, Selection, Ties, map, norm, op,
};

/// Each of these fails, before it writes, if the division does not fit the input, a mask or the
/// output has the wrong length, or a buffer is on another device.
#[allow(clippy::missing_errors_doc)]
impl<D: Division> Lines<'_, D> {
    /// Combines `init` with the elements of each line. An empty line gives `init`.
    pub fn reduce<T: Element>(
        &self,
        input: impl Selection<Item = T>,
        mut output: impl Output<Item = T>,
        init: T,
        op: impl Associative<T>,
    ) -> Result<D::Count> {
        self.fold(&input, output.as_sink(), Seed::init(init), op)
    }

    /// The sum of each line, or zero for an empty one.
    pub fn sum<T: Number>(
        &self,
        input: impl Selection<Item = T>,
        output: impl Output<Item = T>,
    ) -> Result<D::Count> {
        let mut output = output;
        self.fold(&input, output.as_sink(), Seed::for_empty(T::default()), Sum)
    }

    /// [`Queue::max_val`](crate::Queue::max_val) of each line. With nothing selected it is -inf, or
    /// the least integer.
    pub fn max_val<T: Element>(
        &self,
        input: impl Selection<Item = T>,
        mut output: impl Output<Item = T>,
    ) -> Result<D::Count> {
        self.extreme::<T, _, true>(&input, output.as_sink(), Max)
    }

    /// [`Queue::min_val`](crate::Queue::min_val) of each line. With nothing selected it is +inf, or
    /// the greatest integer.
    pub fn min_val<T: Element>(
        &self,
        input: impl Selection<Item = T>,
        mut output: impl Output<Item = T>,
    ) -> Result<D::Count> {
        self.extreme::<T, _, false>(&input, output.as_sink(), Min)
    }

    /// [`min_val`](Self::min_val) and [`max_val`](Self::max_val) of each line, in one pass.
    pub fn min_max_val<T: Element, S: Selection<Item = T>>(
        &self,
        input: S,
        mut least: impl Output<Item = T>,
        mut greatest: impl Output<Item = T>,
    ) -> Result<D::Count> {
        let least = Converted::new(least.as_sink(), op!(|range: (T, T)| range.0));
        let sink = Both(least, Converted::new(greatest.as_sink(), op!(|range: (T, T)| range.1)));
        let none = (bound::<T, false>(), bound::<T, true>());
        if const { S::IS_MASKED } {
            let range = op!([none] |(least, greatest): ((T, bool), (T, bool))| {
                if least.1 { (least.0, greatest.0) } else { none }
            });
            let sides = (masked_extreme::<T, false>(Min), masked_extreme::<T, true>(Max));
            let seed = Seed::for_empty(((none.0, true), (none.1, true)));
            let sink = Converted::new(sink, range);
            return self.run(flagged(&input), sink, both(&sides.0, &sides.1), seed);
        }
        self.run(input.all_values(), sink, both(&Direct(Min), &Direct(Max)), Seed::for_empty(none))
    }

    /// The position in each line that [`Queue::max_loc`](crate::Queue::max_loc) gives. With nothing
    /// selected it is `I::MAX`, so a line that is longer than that is an error. With keys, so is such
    /// an input.
    ///
    /// ```
    /// use scanfold::{Queue, Ties};
    ///
    /// let mut at = [0u8; 2];
    /// Queue::auto()?.along(&[2, 3], 1).max_loc(&[1, 9, 9, 7, 2, 3], &mut at, Ties::Last)?;
    /// assert_eq!(at, [2, 0]);
    /// # Ok::<(), scanfold::Error>(())
    /// ```
    pub fn max_loc<T: Element, I: Index>(
        &self,
        input: impl Selection<Item = T>,
        mut positions: impl Output<Item = I>,
        ties: Ties,
    ) -> Result<D::Count> {
        self.locate::<T, I, _, true>(&input, positions_in(positions.as_sink()), ties)
    }

    /// The same for [`Queue::min_loc`](crate::Queue::min_loc).
    pub fn min_loc<T: Element, I: Index>(
        &self,
        input: impl Selection<Item = T>,
        mut positions: impl Output<Item = I>,
        ties: Ties,
    ) -> Result<D::Count> {
        self.locate::<T, I, _, false>(&input, positions_in(positions.as_sink()), ties)
    }

    /// [`max_loc`](Self::max_loc) and the element there, in one pass. With nothing selected, the value
    /// is as for [`max_val`](Self::max_val).
    pub fn max_loc_val<T: Element, I: Index>(
        &self,
        input: impl Selection<Item = T>,
        mut positions: impl Output<Item = I>,
        mut values: impl Output<Item = T>,
        ties: Ties,
    ) -> Result<D::Count> {
        self.locate::<T, I, _, true>(
            &input,
            Both(positions_in(positions.as_sink()), values_in(values.as_sink())),
            ties,
        )
    }

    /// [`min_loc`](Self::min_loc) and the element there, in one pass.
    pub fn min_loc_val<T: Element, I: Index>(
        &self,
        input: impl Selection<Item = T>,
        mut positions: impl Output<Item = I>,
        mut values: impl Output<Item = T>,
        ties: Ties,
    ) -> Result<D::Count> {
        self.locate::<T, I, _, false>(
            &input,
            Both(positions_in(positions.as_sink()), values_in(values.as_sink())),
            ties,
        )
    }

    /// [`Queue::norm2`](crate::Queue::norm2) of each line.
    pub fn norm2<T: Float>(
        &self,
        input: impl Selection<Item = T>,
        mut output: impl Output<Item = T>,
    ) -> Result<D::Count> {
        let (input, sink) = (input.filled_with(zeroed()), output.as_sink());
        if const { norm::is_double::<T>() } {
            return self.run(
                input,
                Converted::new(sink, norm::scaled_root()),
                norm::scaled_squares(),
                Seed::for_empty([0.0; 3]),
            );
        }
        self.run(
            map(input, norm::wide_square()),
            Converted::new(sink, norm::wide_root()),
            Direct(Sum),
            Seed::for_empty(0.0),
        )
    }

    pub(super) fn run<I: Input, K: Sink>(
        &self,
        input: I,
        sink: K,
        reduction: impl Reduction<I::Item, Total = K::Value>,
        seed: Seed<K::Value>,
    ) -> Result<D::Count> {
        self.division.reduce(Call { queue: self.queue, input, sink, reduction, seed }).map(D::count)
    }

    fn fold<T: Element, S: Selection<Item = T>>(
        &self,
        input: &S,
        sink: impl Sink<Value = T>,
        seed: Seed<T>,
        op: impl Associative<T>,
    ) -> Result<D::Count> {
        let identity = op.identity();
        if const { S::IS_MASKED } && identity.is_none() {
            return self.of_flagged(flagged(input), sink, seed, Direct(optional(&op)));
        }
        let input = input.filled_with(identity.unwrap_or(seed.value));
        #[cfg(feature = "half")]
        if const { crate::widening::is_half::<T>() } && op.is_sum() {
            use crate::widening::{Widen, narrowing, widen};
            let seed = Seed { value: widen(seed.value), applies: seed.applies };
            return self.run(map(input, Widen), narrowing(sink), Direct(Sum), seed);
        }
        self.run(input, sink, Direct(op), seed)
    }

    /// A mask cannot be filled in here: NaN stands for a line of NaNs, and an infinity would beat one.
    fn extreme<T: Element, S: Selection<Item = T>, const LARGEST: bool>(
        &self,
        input: &S,
        sink: impl Sink<Value = T>,
        op: impl Associative<T> + Function<(T, T), Output = T> + Copy,
    ) -> Result<D::Count> {
        let seed = Seed::for_empty(bound::<T, LARGEST>());
        if const { S::IS_MASKED } {
            return self.of_flagged(flagged(input), sink, seed, masked_extreme::<T, LARGEST>(op));
        }
        self.run(input.all_values(), sink, Direct(op), seed)
    }

    /// Reduces the elements that come with `true`.
    fn of_flagged<T: Element>(
        &self,
        input: impl Input<Item = (T, bool)>,
        sink: impl Sink<Value = T>,
        Seed { value: none, applies }: Seed<T>,
        reduction: impl Reduction<(T, bool), Total = (T, bool)>,
    ) -> Result<D::Count> {
        let sink = Converted::new(
            sink,
            op!([none] |(total, any): (T, bool)| if any { total } else { none }),
        );
        self.run(input, sink, reduction, Seed { value: (none, true), applies })
    }

    fn locate<T: Element, I: Index, S: Selection<Item = T>, const LARGEST: bool>(
        &self,
        input: &S,
        sink: impl Sink<Value = Located<T, I>>,
        ties: Ties,
    ) -> Result<D::Count> {
        let most = usize::try_from(cast::<u64, I>(I::MAX)).unwrap_or(usize::MAX);
        let len =
            self.division.longest(self.queue, self.queue.len_of(&input.all_values())?, most)?;
        if len > most {
            return Err(Error::IndexTooSmall { index: std::any::type_name::<I>(), len });
        }
        let seed = Seed::for_empty(nothing::<T, I, LARGEST>());
        if const { S::IS_MASKED } {
            let pairs = flagged(input);
            return self.run(pairs, sink, masked_locating::<T, I, LARGEST>(ties), seed);
        }
        self.run(input.all_values(), sink, locating::<T, I, LARGEST>(ties), seed)
    }
}

fn positions_in<T: Element, I: Index>(
    sink: impl Sink<Value = I>,
) -> impl Sink<Value = Located<T, I>> {
    Converted::new(sink, op!(|found: Located<T, I>| found.1))
}

fn values_in<T: Element, I: Index>(sink: impl Sink<Value = T>) -> impl Sink<Value = Located<T, I>> {
    Converted::new(sink, op!(|found: Located<T, I>| found.0))
}
