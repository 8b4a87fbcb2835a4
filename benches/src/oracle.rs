//! Plain loops that say what each case must compute. The data's sums are exact in any order.

use crate::case::Value;
use rayon::prelude::*;
use std::ops::Range;

/// The relative errors allowed in a sum of products. The peers add theirs in long runs of `f32`.
pub const OUR_ERROR: f64 = 1e-6;
pub const PEER_ERROR: f64 = 1e-2;

/// The elements as `rows` of `width`. A line is a row, or with `by_columns` a column.
#[derive(Clone, Copy)]
pub struct Grid {
    pub width: usize,
    pub by_columns: bool,
}

impl Grid {
    pub fn along(shape: [usize; 2], axis: usize) -> Self {
        Self { width: shape[1], by_columns: axis == 0 }
    }

    pub fn whole(len: usize) -> Self {
        Self { width: len, by_columns: false }
    }

    /// Calls `step` with each element in order, its line's state, and its position in the line.
    fn walk<T: Copy, S: Clone>(
        self,
        values: &[T],
        first: S,
        mut step: impl FnMut(&mut S, T, usize),
    ) -> Vec<S> {
        let mut states =
            vec![first; if self.by_columns { self.width } else { values.len() / self.width }];
        for (row, values) in values.chunks(self.width).enumerate() {
            if self.by_columns {
                states.iter_mut().zip(values).for_each(|(state, value)| step(state, *value, row));
            } else {
                let mut state = states[row].clone();
                values.iter().enumerate().for_each(|(at, value)| step(&mut state, *value, at));
                states[row] = state;
            }
        }
        states
    }

    pub fn sums<T: Value>(self, values: &[T]) -> Vec<T> {
        self.walk(values, T::zero(), |sum, value, _| *sum = *sum + value)
    }

    /// The first greatest of each line, and its position.
    pub fn maxima<T: Value>(self, values: &[T]) -> Vec<(u32, T)> {
        self.walk(values, (0, T::zero()), |best, value, at| {
            if at == 0 || value > best.1 {
                *best = (at as u32, value);
            }
        })
    }

    pub fn positions<T: Value>(self, values: &[T]) -> Vec<u32> {
        self.maxima(values).into_iter().map(|best| best.0).collect()
    }

    pub fn greatest<T: Value>(self, values: &[T]) -> Vec<T> {
        self.maxima(values).into_iter().map(|best| best.1).collect()
    }

    pub fn scan<T: Value>(self, values: &[T]) -> Vec<T> {
        self.rewrite(values, |sum, value| {
            *sum = *sum + value;
            *sum
        })
    }

    pub fn differences<T: Value>(self, values: &[T]) -> Vec<T> {
        self.rewrite(values, |last, value| value - std::mem::replace(last, value))
    }

    fn rewrite<T: Value>(self, values: &[T], step: impl Fn(&mut T, T) -> T) -> Vec<T> {
        let mut results = Vec::with_capacity(values.len());
        self.walk(values, T::zero(), |state, value, _| results.push(step(state, value)));
        results
    }
}

pub fn segment_sums<T: Value>(values: &[T], offsets: &[u32]) -> Vec<T> {
    let sum = |&[start, end]: &[u32; 2]| {
        values[start as usize..end as usize].iter().fold(T::zero(), |a, b| a + *b)
    };
    offsets.array_windows().map(sum).collect()
}

pub fn dot(x: &[f32], y: &[f32]) -> f64 {
    x.iter().zip(y).map(|(a, b)| f64::from(a * b)).sum()
}

#[track_caller]
pub fn check<T: PartialEq + std::fmt::Debug + Sync>(name: &str, found: &[T], expected: &[T]) {
    assert_eq!(found.len(), expected.len(), "{name}");
    let chunk = (256 << 10) / size_of::<T>();
    if found.par_chunks(chunk).zip(expected.par_chunks(chunk)).any(|(a, b)| a != b) {
        let at = found.iter().zip(expected).position(|(a, b)| a != b).expect("they differ");
        panic!("{name}: element {at} is {:?}, not {:?}", found[at], expected[at]);
    }
}

#[track_caller]
pub fn check_near(name: &str, found: f32, expected: f64, error: f64) {
    assert!(
        (f64::from(found) - expected).abs() <= error * expected.abs(),
        "{name}: {found}, not {expected}"
    );
}

/// The parts of a peer's output that are checked: both ends of a long one, to save time.
pub fn ends(len: usize) -> impl Iterator<Item = Range<usize>> {
    const END: usize = 1 << 20;
    [0..len.min(END), len.saturating_sub(END).max(END)..len]
        .into_iter()
        .filter(|end| !end.is_empty())
}
