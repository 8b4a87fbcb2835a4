//! docs/float-order.md as scalar code. It shares nothing with the backends.

use std::ops::Add;

pub trait Float: Copy + Add<Output = Self> {
    const NEGATIVE_ZERO: Self;
}

impl Float for f32 {
    const NEGATIVE_ZERO: Self = -0.0;
}

impl Float for f64 {
    const NEGATIVE_ZERO: Self = -0.0;
}

/// The largest power of two below `len`.
fn split(len: usize) -> usize {
    len.next_power_of_two() / 2
}

pub fn pairwise<T: Float>(values: &[T]) -> T {
    match values {
        [only] => *only,
        _ => pairwise(&values[..split(values.len())]) + pairwise(&values[split(values.len())..]),
    }
}

fn halving<T: Float>(page: &[T]) -> T {
    let mut values = page.to_vec();
    while values.len() > 1 {
        let upper = values.split_off(split(values.len()));
        values.iter_mut().zip(upper).for_each(|(low, high)| *low = *low + high);
    }
    values[0]
}

pub fn reduce<T: Float>(input: &[T], init: T) -> T {
    let pages: Vec<T> = input.chunks(4096 / size_of::<T>()).map(halving).collect();
    if pages.is_empty() { init } else { init + pairwise(&pages) }
}

fn sklansky<T: Float>(values: &mut [T]) {
    if values.len() > 1 {
        let (low, high) = values.split_at_mut(split(values.len()));
        sklansky(low);
        sklansky(high);
        high.iter_mut().for_each(|value| *value = low[low.len() - 1] + *value);
    }
}

pub fn scan<T: Float>(input: &[T], init: T, exclusive: bool) -> Vec<T> {
    let mut output = input.to_vec();
    let (mut totals, mut carries) = (Vec::new(), vec![init]);
    for row in output.chunks_mut(512 / size_of::<T>()) {
        sklansky(row);
        totals.push(row[row.len() - 1]);
        if exclusive {
            row.rotate_right(1);
            row[0] = T::NEGATIVE_ZERO;
        }
        row.iter_mut().for_each(|value| *value = carries[carries.len() - 1] + *value);

        let block_start = totals.len() & (totals.len() - 1);
        carries.push(carries[block_start] + pairwise(&totals[block_start..]));
    }
    output
}
