//! The scan for a build with no optimisation, where each vector operation would be dozens of calls.
//! Iterators and indexing are calls there too, so these loops use neither.

use super::Pass;
use super::monoid::Monoid;
use super::prefix::Prefix;
use crate::call::ROW_BYTES;

/// Does what `simd_scan::scan` does.
pub fn scan<M: Monoid>(
    monoid: M,
    mut pass: Pass<'_, M::Lane>,
    start: M::Lane,
    exclusive: bool,
) -> M::Lane {
    let (mut rows, mut carry) = (Prefix::new(Some(start)), start);
    while !pass.is_empty() {
        let mut row = pass.take(ROW_BYTES / size_of::<M::Lane>());
        let (len, input, output) = (row.len(), row.input().as_ptr(), row.output(0, row.len()));
        let (mut at, mut last, mut through) = (0, carry, M::IDENTITY);
        // For each set bit of the position, from the highest down, the total of what it stands for.
        let mut blocks = [M::IDENTITY; usize::BITS as usize];
        let mut depth = 0;
        while at < len {
            // SAFETY: the position is within the row.
            through = monoid.encode(unsafe { *input.add(at) });
            let before = last;
            if M::ANY_ORDER {
                last = M::combine(last, through);
            } else {
                let (mut below, kept) = (depth, depth - at.trailing_ones() as usize);
                let mut block = through;
                while below > 0 {
                    below -= 1;
                    through = M::combine(blocks[below], through);
                    block = if below == kept { through } else { block };
                }
                (blocks[kept], depth, last) = (block, kept + 1, M::combine(carry, through));
            }
            // SAFETY: as above.
            unsafe { *output.add(at) = monoid.decode(if exclusive { before } else { last }) };
            at += 1;
        }
        carry = if M::ANY_ORDER { last } else { rows.push(through, M::combine) };
    }
    rows.total(M::combine).unwrap_or(carry)
}

#[cfg(test)]
mod tests {
    use super::super::monoid::{Add, Least};
    use super::super::simd_scan::{self, Mode};
    use super::*;
    use crate::call::Key;

    fn check<M: Monoid>(monoid: M, value: impl Fn(u32) -> M::Lane) {
        for (len, exclusive) in
            [1, 7, 128, 129, 1000].into_iter().flat_map(|len| [(len, false), (len, true)])
        {
            let input: Vec<M::Lane> =
                (1..=len).map(|at: u32| value(at.wrapping_mul(0x9e37_79b9))).collect();
            let [ours, theirs] = [true, false].map(|is_ours| {
                let (mut output, simd) = (input.clone(), fearless_simd::Fallback::new());
                // SAFETY: the two vectors are apart, and of one length.
                let pass = unsafe { Pass::new(input.as_ptr(), output.as_mut_ptr(), input.len()) };
                let total = match is_ours {
                    true => scan(monoid, pass, value(u32::MAX), exclusive),
                    false => simd_scan::scan(
                        simd,
                        monoid,
                        pass,
                        value(u32::MAX),
                        Mode { exclusive, streams: false, ahead: 0 },
                    ),
                };
                output.push(total);
                bytemuck::cast_slice::<_, u8>(&output).to_vec()
            });
            assert!(ours == theirs, "{len}, {exclusive}");
        }
    }

    #[test]
    fn it_has_the_bits_of_the_vector_scan() {
        check(Add::<f32>::new(Key::default()), |bits| bits as i32 as f32);
        check(Least::<u32, false>::new(Key { flip: 1 << 31, ..Key::default() }), |bits| bits);
    }
}
