//! What is timed.

use scanfold::ops::{Sub, Sum};
use scanfold::{InPlace, Input, Number, Output, Queue, Result, Ties};
use std::hint::black_box;

/// Numbered as in peers/case.hpp.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub enum Task {
    Scan,
    Sum,
    Difference,
    #[cfg_attr(not(scanfold_cuda), allow(dead_code))]
    DifferenceInPlace,
    MaxLoc,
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
        let task =
            ["scan", "sum", "difference", "difference in place", "max_loc"][self.task as usize];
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
    ) -> Result<()> {
        match self.task {
            Task::Scan => q.inclusive_scan(input, output, Sum),
            Task::Sum => q.sum(input).map(|sum| _ = black_box(sum)),
            Task::Difference => q.adjacent_difference(input, output, Sub),
            Task::DifferenceInPlace => q.adjacent_difference(InPlace, output, Sub),
            Task::MaxLoc => q.max_loc(input, Ties::First).map(|found| _ = black_box(found)),
        }
    }
}

pub trait Value: Number + ndarray::LinalgScalar + PartialEq {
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

pub fn data<T: Value>(len: usize) -> Vec<T> {
    let noise = |at: u64| (at ^ at >> 7).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56;
    (0..len as u64).map(|at| T::from_small(noise(at) as i8)).collect()
}
