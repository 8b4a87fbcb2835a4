//! The order of docs/float-order.md on a few floats, in scalar code. Choosing an instruction set and
//! filling part of a vector would take longer than the additions.

use super::Pass;
use super::monoid::Monoid;
use super::vector::unroll;

pub const MOST: usize = 16;

#[inline(never)]
pub fn reduce<M: Monoid>(input: &[M::Lane]) -> M::Lane {
    let pair = |at: usize| {
        let value = |at: usize| input.get(at).copied().unwrap_or(M::IDENTITY);
        M::combine(value(at), value(at + MOST / 2))
    };
    let four = |at: usize| M::combine(pair(at), pair(at + 4));
    M::combine(M::combine(four(0), four(2)), M::combine(four(1), four(3)))
}

/// Returns the total, with the carry.
#[inline(never)]
pub fn scan<M: Monoid>(mut pass: Pass<'_, M::Lane>, carry: M::Lane, exclusive: bool) -> M::Lane {
    // For each set bit of the position, the total of the elements that it stands for.
    let (mut blocks, mut last) = ([M::IDENTITY; MOST.ilog2() as usize], carry);
    unroll!(AT in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] below MOST => {
        let Some(mut through) = pass.input().get(AT).copied() else { return last };
        for (level, block) in blocks.iter_mut().enumerate() {
            if AT >> level & 1 == 1 {
                through = M::combine(*block, through);
            } else if AT.trailing_ones() as usize == level {
                *block = through;
            }
        }
        let before = std::mem::replace(&mut last, M::combine(carry, through));
        pass.write(AT, &[if exclusive { before } else { last }]);
    });
    last
}
