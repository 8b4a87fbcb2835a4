//! What is timed.

use crate::oracle::Grid;
use rayon::prelude::*;
use scanfold::ops::{Sub, Sum};
use scanfold::{InPlace, Input, Number, Output, Queue, Result, Ties};
use std::fmt::Debug;

/// Numbered as in peers/case.hpp.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(C)]
pub enum Task {
    Scan,
    Sum,
    Difference,
    #[cfg_attr(not(feature = "gpu"), allow(dead_code))]
    DifferenceInPlace,
    MaxLoc,
}

impl Task {
    pub fn name(self) -> &'static str {
        ["scan", "sum", "difference", "difference in place", "max_loc"][self as usize]
    }

    pub fn only_reads(self) -> bool {
        matches!(self, Self::Sum | Self::MaxLoc)
    }
}

/// What a reduction returned, with position 0 for a sum, or else the output.
pub enum Answer<T> {
    Found(usize, T),
    Written(Vec<T>),
}

#[derive(Clone, Copy)]
pub struct Case {
    pub task: Task,
    pub len: usize,
    /// Elements between the input and its allocation's start. The output's are three times as many.
    pub offset: usize,
}

impl Case {
    pub fn new(task: Task, len: usize) -> Self {
        Self { task, len, offset: 0 }
    }

    pub fn misaligned(task: Task, len: usize) -> Self {
        Self { task, len, offset: 1 }
    }

    pub fn name<T>(&self) -> String {
        let task = self.task.name();
        let len = if self.len.is_power_of_two() {
            format!("2^{}", self.len.ilog2())
        } else {
            self.len.to_string()
        };
        format!(
            "{task}, {}, {len}{}",
            std::any::type_name::<T>(),
            if self.offset > 0 { ", misaligned" } else { "" }
        )
    }

    #[inline(always)]
    pub fn run<T: Value>(
        &self,
        q: &Queue,
        input: impl Input<Item = T>,
        output: impl Output<Item = T>,
    ) -> Result<Option<(usize, T)>> {
        match self.task {
            Task::Scan => q.inclusive_scan(input, output, Sum).map(|()| None),
            Task::Sum => q.sum(input).map(|sum| Some((0, sum))),
            Task::Difference => q.adjacent_difference(input, output, Sub).map(|()| None),
            Task::DifferenceInPlace => q.adjacent_difference(InPlace, output, Sub).map(|()| None),
            Task::MaxLoc => q.max_loc(input, Ties::First),
        }
    }

    pub fn expected<T: Value>(&self, input: &[T]) -> Answer<T> {
        let line = Grid::whole(input.len());
        match self.task {
            Task::Scan => Answer::Written(line.scan(input)),
            Task::Sum => Answer::Found(0, line.sums(input)[0]),
            Task::Difference | Task::DifferenceInPlace => Answer::Written(line.differences(input)),
            Task::MaxLoc => line
                .maxima(input)
                .first()
                .map(|(at, value)| Answer::Found(*at as usize, *value))
                .expect("there is a line"),
        }
    }
}

impl<T: Value> Answer<T> {
    /// Without a position, since a peer may find any of several greatest elements.
    pub fn values(&self) -> &[T] {
        match self {
            Self::Found(_, value) => std::slice::from_ref(value),
            Self::Written(values) => values,
        }
    }

    #[track_caller]
    pub fn check(&self, name: &str, found: Option<(usize, T)>, output: impl FnOnce() -> Vec<T>) {
        match self {
            Self::Found(at, value) => assert_eq!(found, Some((*at, *value)), "{name}"),
            Self::Written(expected) => crate::oracle::check(name, &output(), expected),
        }
    }
}

pub trait Value: Number + ndarray::LinalgScalar + PartialOrd + Debug {
    /// Numbered as in peers/case.hpp.
    const TYPE: i32;
    fn from_small(value: i8) -> Self;
}

macro_rules! values {
    ($($value:ty = $number:literal),*) => {$(
        impl Value for $value {
            const TYPE: i32 = $number;

            fn from_small(value: i8) -> Self {
                value as Self
            }
        }
    )*};
}
values!(u8 = 0, i16 = 1, i32 = 2, i64 = 3, f32 = 4, f64 = 5);

/// Small whole numbers whose running sum stays small, with one greatest of them late among them.
pub fn data<T: Value>(len: usize) -> Vec<T> {
    let noise = |at: usize| {
        let mixed = (at as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((mixed ^ mixed >> 31).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 58) as i8
    };
    let value =
        |at: usize| T::from_small(if at == len / 3 * 2 { 100 } else { noise(at + 1) - noise(at) });
    (0..len).into_par_iter().map(value).collect()
}
