//! Every length boundary and misalignment, for each element size.

use crate::support::*;
use scanfold::Number;
use scanfold::ops::{Sub, Sum};

fn check<T: Value + Number>(add: fn(T, T) -> T, subtract: fn(T, T) -> T) {
    let run = |len: usize, offsets: Offsets| {
        let input = data::<T>(len);
        for q in queues() {
            check_associative(q, &input, T::from_noise(77), Sum, add, offsets);
            check_differences(q, &input, Sub, subtract, offsets);
        }
    };
    for len in boundary_lengths::<T>(2 << 20) {
        run(len, (0, 0));
    }
    for len in boundary_lengths::<T>(128 << 10) {
        run(len, (1, len % 5));
    }
    // Every pair of offsets within a GPU's vector, and every offset within a cache line.
    let (vector, line) = (16 / size_of::<T>(), 64 / size_of::<T>());
    for from in 0..vector {
        for to in 0..vector {
            run((noise((from * 16 + to) as u64) % 40) as usize, (from, to));
        }
    }
    for offset in 0..line {
        run(40_000 / size_of::<T>() + offset, (offset, (3 * offset + 1) % line));
    }
}

macro_rules! sizes {
    ($($name:ident: $t:ty, $add:expr, $subtract:expr;)*) => {$(
        #[test]
        fn $name() {
            check::<$t>($add, $subtract);
        }
    )*};
}

sizes! {
    bytes: u8, u8::wrapping_add, u8::wrapping_sub;
    shorts: i16, i16::wrapping_add, i16::wrapping_sub;
    words: i32, i32::wrapping_add, i32::wrapping_sub;
    longs: u64, u64::wrapping_add, u64::wrapping_sub;
    singles: f32, |a, b| a + b, |a, b| a - b;
    doubles: f64, |a, b| a + b, |a, b| a - b;
}

/// Enough tiles for the largest blocks, three levels of the look-back tree, and streaming stores.
#[test]
fn many_tiles() {
    let input = data::<u32>((72 << 20) / 4 + 3);
    for q in queues() {
        check_associative(q, &input, 5, Sum, u32::wrapping_add, (1, 0));
        check_associative(q, &input[..(32 << 20) / 4], 5, Sum, u32::wrapping_add, (0, 1));
        check_differences(q, &input, Sub, u32::wrapping_sub, (3, 0));
        check_differences(q, &input, Sub, u32::wrapping_sub, (0, 2));
    }
}
