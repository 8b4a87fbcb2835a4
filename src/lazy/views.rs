//! Strided views of an array's memory.

use super::Positions;
use crate::{Error, Input, Result, gather, map, op};

/// Two views fit among the values that a call captures.
const MOST_AXES: usize = 6;

/// The elements of a strided view, in the row-major order of `shape`. Strides count elements. With
/// none negative, the view starts at the array's first element; otherwise its lowest address does.
///
/// Each element costs a division for each axis that cannot be merged with the next. A column-major
/// array needs no view: see [`Lines::column_major`](crate::Lines::column_major).
///
/// ```
/// use scanfold::{Queue, strided};
///
/// // Every other column of a 2 x 4 array.
/// let view = strided(&[1, 0, 2, 0, 3, 0, 4, 0], &[2, 2], &[4, 2])?;
/// let mut sums = [0; 2];
/// Queue::auto()?.along(&[2, 2], 0).sum(view, &mut sums)?;
/// assert_eq!(sums, [4, 6]);
/// # Ok::<(), scanfold::Error>(())
/// ```
///
/// # Errors
/// The ranks differ, the view leaves the array, or over six axes are left after merging.
pub fn strided<A: Input + Copy>(
    array: A,
    shape: &[usize],
    strides: &[isize],
) -> Result<impl Input<Item = A::Item, Owned = A::Owned> + Copy + use<A>> {
    let found = array.as_plain(None).map_or(0, |array| array.len());
    let refuse = |why: &str| {
        Error::Shape(format!("a view of shape {shape:?} and strides {strides:?} {why}"))
    };
    if shape.len() != strides.len() {
        return Err(refuse("needs one stride for each axis"));
    }
    let len = crate::lines::element_count(shape)?;

    // The innermost axis first. Negative strides wrap, as does the arithmetic on them.
    let (mut axes, mut rank, mut origin, mut reach) = ([(1u64, 0u64); MOST_AXES], 0, 0u64, 0u128);
    for (&size, &stride) in
        shape.iter().zip(strides).rev().filter(|(size, _)| len > 0 && **size > 1)
    {
        let span = (size as u128 - 1) * stride.unsigned_abs() as u128;
        reach = reach.saturating_add(span);
        origin = origin.wrapping_add(if stride < 0 { span as u64 } else { 0 });
        match axes[..rank].last_mut() {
            Some(inner) if inner.0.wrapping_mul(inner.1) == stride as u64 => inner.0 *= size as u64,
            _ => {
                *axes.get_mut(rank).ok_or_else(|| refuse("has too many axes"))? =
                    (size as u64, stride as u64);
                rank += 1;
            }
        }
    }
    if len > 0 && reach >= found as u128 {
        return Err(refuse(&format!("is not within {found} elements")));
    }
    let address = op!([axes, rank, origin] |mut rest: u64| {
        let mut at = origin;
        for axis in 0..MOST_AXES {
            let (size, stride) = axes[axis];
            if axis + 1 >= rank {
                return at + rest * stride;
            }
            at += rest % size * stride;
            rest /= size;
        }
        at
    });
    Ok(gather(array, map(Positions(Some(len)), address)))
}
