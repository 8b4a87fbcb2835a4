//! The reductions behind the extrema.

use super::Ties;
use crate::cpu::Level;
use crate::cpu::fold::{fold_flagged, fold_line};
use crate::cpu::locate::locate;
use crate::cpu::strip::Strip;
use crate::element;
use crate::element::order::{Rank, beats, bound, is_worst, worst};
use crate::expression::cast;
use crate::gpu::Program;
use crate::ops::{Associative, Function};
use crate::reduction::{Lifted, Reduction};
use crate::{Element, Index, op};

/// The extreme of a stretch, its position there or `I::MAX` if nothing is selected, and the
/// stretch's length. With the length, no element needs to know where its line began.
pub type Located<T, I> = (T, I, I);

/// The total of no elements.
pub fn nothing<T: Element, I: Index, const LARGEST: bool>() -> Located<T, I> {
    (bound::<T, LARGEST>(), I::MAX, I::default())
}

/// Whether an element gives way to a later one. Each choice of ties has its own kernel, which then
/// needs half the comparisons.
#[derive(Clone, Copy)]
struct GivesWay<const LARGEST: bool>(Ties);

impl<T: Element, const LARGEST: bool> Function<(T, T)> for GivesWay<LARGEST> {
    type Output = bool;

    #[inline(always)]
    fn evaluate(&self, pair: (T, T)) -> bool {
        Self::if_beaten().evaluate(pair)
            | ((self.0 == Ties::Last) & Self::unless_it_wins().evaluate(pair))
    }

    fn describe(&self, program: &mut Program) -> String {
        match program.varies(self.0 == Ties::Last) {
            true => Self::unless_it_wins::<T>().describe(program),
            false => Self::if_beaten::<T>().describe(program),
        }
    }
}

impl<const LARGEST: bool> GivesWay<LARGEST> {
    #[inline(always)]
    fn if_beaten<T: Element>() -> impl Function<(T, T), Output = bool> {
        let rank = Rank::<LARGEST, false, true>;
        op!([rank] |early: T, late: T| rank(early, late) > 0)
    }

    #[inline(always)]
    fn unless_it_wins<T: Element>() -> impl Function<(T, T), Output = bool> {
        let rank = Rank::<LARGEST, false, true>;
        op!([rank] |early: T, late: T| rank(late, early) <= 0)
    }
}

#[inline(always)]
fn joining<T: Element, I: Index, const LARGEST: bool, const IS_MASKED: bool>(
    ties: Ties,
) -> impl Associative<Located<T, I>> + Copy {
    let gives_way = GivesWay::<LARGEST>(ties);
    op!([gives_way] |a: Located<T, I>, b: Located<T, I>| {
        let mut loses = gives_way(a.0, b.0);
        if IS_MASKED {
            loses = (b.1 != I::MAX) & ((a.1 == I::MAX) | loses);
        }
        if loses { (b.0, a.2 + b.1, a.2 + b.2) } else { (a.0, a.1, a.2 + b.2) }
    })
}

#[inline(always)]
pub fn locating<T: Element, I: Index, const LARGEST: bool>(
    ties: Ties,
) -> impl Reduction<T, Total = Located<T, I>> {
    let lift = op!(|value: T| (value, 0 as I, 1 as I));
    Locating::<_, _, LARGEST> { lift, op: joining::<T, I, LARGEST, false>(ties), ties }
}

struct Locating<L, O, const LARGEST: bool> {
    lift: L,
    op: O,
    ties: Ties,
}

impl<T: Element, I: Index, L, O, const LARGEST: bool> Reduction<T> for Locating<L, O, LARGEST>
where
    L: Function<(T,), Output = Located<T, I>>,
    O: Associative<Located<T, I>>,
{
    type Total = Located<T, I>;

    #[inline(always)]
    fn lift(&self, value: T) -> Self::Total {
        self.lift.evaluate((value,))
    }

    #[inline(always)]
    fn op(&self) -> &impl Associative<Self::Total> {
        &self.op
    }

    fn describe_lift(&self, program: &mut Program) -> String {
        self.lift.describe(program)
    }

    #[inline(always)]
    fn fold(&self, level: Level, values: &[T]) -> Self::Total {
        let at = locate::<T, LARGEST>(level, values, self.ties == Ties::Last);
        (values[at], cast(at), cast(values.len()))
    }

    fn fold_columns(&self, strip: Strip<'_, T>, totals: &mut Vec<Self::Total>) {
        if !strip.is_long() {
            return strip.reduce(self, totals);
        }
        let gives_way = GivesWay::<LARGEST>(self.ties);
        strip.search(
            move |early, late| gives_way.evaluate((early, late)),
            |value, row, rows| (value, cast(row), cast(rows)),
            totals,
        );
    }
}

/// Of elements that each come with whether they are selected.
pub fn masked_locating<T: Element, I: Index, const LARGEST: bool>(
    ties: Ties,
) -> impl Reduction<(T, bool), Total = Located<T, I>> {
    let (none, op) = (bound::<T, LARGEST>(), joining::<T, I, LARGEST, true>(ties));
    let lift = op!([none] |(value, keep): (T, bool)| if keep { (value, 0 as I, 1 as I) } else { (none, I::MAX, 1 as I) });
    let fold = move |level: Level, pairs: &[(T, bool)]| {
        fold_flagged(level, pairs, (&lift, &op), none, |filled| {
            let at = locate::<T, LARGEST>(level, filled, ties == Ties::Last);
            beats::<T, LARGEST>(filled[at], none)
                .then(|| (filled[at], cast(at), cast(filled.len())))
        })
    };
    Lifted { lift, op, fold }
}

/// The extreme of flagged elements, and whether any is selected. `extreme` is `Min` or `Max`.
pub fn masked_extreme<T: Element, const LARGEST: bool>(
    extreme: impl Associative<T> + Function<(T, T), Output = T> + Copy,
) -> impl Reduction<(T, bool), Total = (T, bool)> {
    let (fill, choose) = (worst::<T, LARGEST>(), Choose);
    let lift = op!([fill, choose] |(value, keep): (T, bool)| (choose(keep, value, fill), keep));
    let op = op!([extreme] |a: (T, bool), b: (T, bool)| (extreme(a.0, b.0), a.1 | b.1));
    let fold = move |level: Level, pairs: &[(T, bool)]| {
        fold_flagged(level, pairs, (&lift, &op), fill, |filled| {
            let best = fold_line(level, filled, &extreme);
            (!is_worst::<T, LARGEST>(best)).then_some((best, true))
        })
    };
    Lifted { lift, op, fold }
}

/// The second argument if the first is true, or else the third.
#[derive(Clone, Copy)]
struct Choose;

impl<T: Element> Function<(bool, T, T)> for Choose {
    type Output = T;

    #[inline(always)]
    fn evaluate(&self, (keep, value, other): (bool, T, T)) -> T {
        element::choose(keep, value, other)
    }

    fn describe(&self, program: &mut Program) -> String {
        op!(|keep: bool, value: T, other: T| if keep { value } else { other }).describe(program)
    }
}
