//! The Euclidean norm, in one pass and with no overflow or underflow on the way.

use crate::cpu::Level;
use crate::cpu::fold::fold_pairwise;
use crate::element::zeroed;
use crate::expression::cast;
use crate::ops::{Function, Operator};
use crate::reduction::{Lifted, Reduction};
use crate::{Float, Queue, Result, Selection, map, op};

impl Queue {
    /// The square root of the sum of squares, or zero if nothing is selected. It overflows only if
    /// the result does. An infinity gives +inf; otherwise a NaN gives NaN. Its bits are the same on
    /// every backend.
    ///
    /// ```
    /// assert_eq!(scanfold::Queue::auto()?.norm2(&[3e30f32, 4e30])?, 5e30);
    /// # Ok::<(), scanfold::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`reduce`](Self::reduce).
    #[doc(alias = "NORM2", alias = "nrm2", alias = "norm", alias = "hypot")]
    pub fn norm2<T: Float>(&self, input: impl Selection<Item = T>) -> Result<T> {
        let input = input.filled_with(zeroed());
        Ok(if const { is_double::<T>() } {
            scaled_root().evaluate((self.total_of(&input, &scaled_squares())?.unwrap_or_default(),))
        } else {
            wide_root().evaluate((self.sum(map(input, wide_square()))?,))
        })
    }
}

pub const fn is_double<T>() -> bool {
    size_of::<T>() == size_of::<f64>()
}

/// Stands for NaN, which would hide an infinity. No sum of real squares comes near it.
const NAN_MARK: f64 = 1e200;

/// An `f64` holds the square of any narrower float exactly.
pub fn wide_square<T: Float>() -> impl Function<(T,), Output = f64> {
    // A test of the value would give a CPU a narrow mask to widen.
    op!(|value: T| {
        let square = value as f64 * value as f64;
        if square.is_nan() { NAN_MARK } else { square }
    })
}

pub fn wide_root<T: Float>() -> impl Function<(f64,), Output = T> {
    op!(|sum: f64| (if sum >= NAN_MARK && sum.is_finite() { f64::NAN } else { sum.sqrt() }) as T)
}

const fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

const LARGE: f64 = power_of_two(450);
const SMALL: f64 = power_of_two(-450);
const UP: f64 = power_of_two(600);
const DOWN: f64 = power_of_two(-600);

/// Blue's three sums: of small values scaled up, of ordinary ones, and of large ones scaled down.
type Sums = [f64; 3];

/// NaN for a value that needs scaling.
#[inline(always)]
fn ordinary_square<T: Float>(value: T) -> f64 {
    let size = cast::<f64, T>(value).abs();
    if (size > LARGE) | ((size < SMALL) & (size != 0.0)) { f64::NAN } else { size * size }
}

/// Every backend adds them pairwise.
pub fn scaled_squares<T: Float>() -> impl Reduction<T, Total = Sums> {
    let lift = op!(|value: T| {
        let size = (value as f64).abs();
        let scaled = size
            * if size > LARGE {
                DOWN
            } else if size < SMALL {
                UP
            } else {
                1.0
            };
        let square = scaled * scaled;
        let (small, large) = (size < SMALL, size > LARGE);
        [
            if small { square } else { 0.0 },
            if small | large { 0.0 } else { square },
            if large { square } else { 0.0 },
        ]
    });
    let op = op!(|a: Sums, b: Sums| [a[0] + b[0], a[1] + b[1], a[2] + b[2]]);
    let fold = move |level: Level, values: &[T]| {
        // Where every value is ordinary or zero, one sum does the work of three.
        let ordinary = fold_pairwise(level, values, ordinary_square, |a, b| a + b);
        if !ordinary.is_nan() {
            return [0.0, ordinary, 0.0];
        }
        fold_pairwise(level, values, |value| lift.evaluate((value,)), |a, b| op.apply(a, b))
    };
    Lifted { lift, op, fold }
}

pub fn scaled_root<T: Float>() -> impl Function<(Sums,), Output = T> {
    op!(|[small, ordinary, large]: Sums| {
        let root = if large.is_infinite() {
            large
        } else if large > 0.0 {
            (large + ordinary * DOWN * DOWN).sqrt() * UP
        } else if ordinary != 0.0 {
            (ordinary + small * DOWN * DOWN).sqrt()
        } else {
            small.sqrt() * DOWN
        };
        root as T
    })
}
