//! Sweeps of a few columns. Their rows would cost more in a loop than in their elements, so some rows
//! at a time go in groups of columns.

use super::Pass;
use super::sweep::Sweep;
use super::tuning::GROUPED_ROWS;
use crate::Element;

/// The pass is whole rows, each with an element for each carry.
#[inline(always)]
pub fn sweep_in_groups<T: Element>(
    mut pass: Pass<'_, T>,
    carries: &mut [T],
    sweep: &impl Sweep<T>,
) {
    let width = carries.len();
    let block = if width <= 4 { pass.len() } else { GROUPED_ROWS * width };
    while !pass.is_empty() {
        let (mut rows, mut first) = (pass.take(block), 0);
        while first < width {
            let place = (&mut rows, &mut *carries, first);
            first += match width - first {
                1 => sweep_few::<T, 1>(place, sweep),
                2 => sweep_few::<T, 2>(place, sweep),
                3 => sweep_few::<T, 3>(place, sweep),
                ..16 => sweep_few::<T, 4>(place, sweep),
                _ => sweep_group::<T, 16>(place, sweep),
            };
        }
    }
}

/// These need no wide vectors, so they are compiled once.
#[inline(never)]
fn sweep_few<T: Element, const COLUMNS: usize>(
    place: (&mut Pass<'_, T>, &mut [T], usize),
    sweep: &impl Sweep<T>,
) -> usize {
    sweep_group::<T, COLUMNS>(place, sweep)
}

/// Takes the columns from `first` on, with their carries in registers, and returns their number.
#[inline(always)]
fn sweep_group<T: Element, const COLUMNS: usize>(
    (rows, carries, first): (&mut Pass<'_, T>, &mut [T], usize),
    sweep: &impl Sweep<T>,
) -> usize {
    let (width, own) = (carries.len(), &mut carries[first..][..COLUMNS]);
    let mut held: [T; COLUMNS] = std::array::from_fn(|column| own[column]);
    rows.map_strided::<COLUMNS>(
        first,
        width,
        #[inline(always)]
        |mut row| {
            for (value, carry) in row.iter_mut().zip(&mut held) {
                *value = sweep.result(std::mem::replace(carry, sweep.join(*carry, *value)), *value);
            }
            row
        },
    );
    own.copy_from_slice(&held);
    COLUMNS
}
