//! Scan on one thread, in the order of docs/float-order.md.

use super::Pass;
use super::monoid::Monoid;
use super::prefix::Prefix;
use super::vector::{Shuffle, Source, Vector, load_partial, unroll};
use crate::call::ROW_BYTES;
use fearless_simd::{Select, Simd, SimdBase, SimdMask};

/// Enough for a row of the narrowest vectors, and its total.
const LEVELS: usize = (ROW_BYTES / 16).ilog2() as usize + 1;

/// Sklansky's scan of one row, a vector at a time.
struct Row<S: Simd, M: Monoid> {
    simd: S,
    monoid: M,
    exclusive: bool,
    carry: Vector<M::Lane, S>,
    /// For each set bit of the next vector's number, the total of the vectors it stands for.
    blocks: [Vector<M::Lane, S>; LEVELS],
    /// The last result so far, in lane 0.
    previous: Vector<M::Lane, S>,
}

impl<S: Simd, M: Monoid> Row<S, M> {
    const LANES: usize = Vector::<M::Lane, S>::LEN;
    const LEN: usize = ROW_BYTES / size_of::<M::Lane>();
    const VECTORS: usize = Self::LEN / Self::LANES;

    #[inline(always)]
    fn new(simd: S, monoid: M, carry: M::Lane, exclusive: bool) -> Self {
        let carry = SimdBase::splat(simd, carry);
        Self { simd, monoid, exclusive, carry, blocks: [carry; LEVELS], previous: carry }
    }

    /// The results for the row's vector number `index`.
    #[inline(always)]
    fn step(&mut self, index: usize, values: Vector<M::Lane, S>) -> Vector<M::Lane, S> {
        let simd = self.simd;
        let mut vector = self.monoid.encode_vector::<S>(values);
        unroll!(HALF in [1 2 4 8 16 32] below Self::LANES => {
            let lower = const { &Shuffle::new::<S, Vector<M::Lane, S>>(Source::LastOfLowerHalf(HALF)) };
            vector = lower.merge(simd, M::combine_vectors::<S>(lower.apply(simd, vector), vector), vector);
        });
        unroll!(LEVEL in [0 1 2 3 4 5] below Self::VECTORS.ilog2() + 1 => {
            if index >> LEVEL & 1 == 1 {
                vector = M::combine_vectors::<S>(self.blocks[LEVEL], vector);
            } else if index.trailing_ones() as usize == LEVEL {
                let last = const { &Shuffle::new::<S, Vector<M::Lane, S>>(Source::LastOfLowerHalf(Self::LANES)) };
                self.blocks[LEVEL] = last.apply(simd, vector);
            }
        });
        vector = M::combine_vectors::<S>(self.carry, vector);
        if self.exclusive {
            let behind =
                const { &Shuffle::new::<S, Vector<M::Lane, S>>(Source::Ahead(Self::LANES - 1)) };
            let rotated = behind.apply(simd, vector);
            let first = <Vector<M::Lane, S> as SimdBase<S>>::Mask::from_bitmask(simd, 1);
            vector = first.select(self.previous, rotated);
            self.previous = rotated;
        }
        self.monoid.decode_vector::<S>(vector)
    }

    #[inline(always)]
    fn step_in(&mut self, index: usize, pass: &mut Pass<'_, M::Lane>) {
        let values =
            SimdBase::from_slice(self.simd, &pass.input()[index * Self::LANES..][..Self::LANES]);
        pass.write(index * Self::LANES, self.step(index, values).as_slice());
    }

    /// Scans a whole row, and returns its total.
    #[inline(always)]
    fn scan_whole(mut self, mut pass: Pass<'_, M::Lane>) -> M::Lane {
        unroll!(INDEX in [
            0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31
        ] below Self::VECTORS => {
            self.step_in(INDEX, &mut pass);
        });
        self.blocks[Self::VECTORS.ilog2() as usize][0]
    }

    #[inline(always)]
    fn scan_partial(mut self, mut pass: Pass<'_, M::Lane>) {
        let (whole, rest) = (pass.len() / Self::LANES, pass.len() % Self::LANES);
        for index in 0..whole {
            self.step_in(index, &mut pass);
        }
        if rest > 0 {
            let values = load_partial(self.simd, &pass.input()[whole * Self::LANES..], M::IDENTITY);
            pass.write(whole * Self::LANES, &self.step(whole, values).as_slice()[..rest]);
        }
    }
}

#[inline(always)]
pub fn scan<S: Simd, M: Monoid>(
    simd: S,
    monoid: M,
    mut pass: Pass<'_, M::Lane>,
    start: M::Lane,
    exclusive: bool,
) -> M::Lane {
    let (mut carry, mut total) = (start, M::IDENTITY);
    let mut rows = Prefix::new(Some(start));
    while pass.len() >= Row::<S, M>::LEN {
        let row_total =
            Row::new(simd, monoid, carry, exclusive).scan_whole(pass.take(Row::<S, M>::LEN));
        if M::ANY_ORDER {
            (carry, total) = (M::combine(carry, row_total), M::combine(total, row_total));
        } else {
            rows.push(row_total, M::combine);
            carry = rows.carry().unwrap_or(start);
        }
    }
    Row::new(simd, monoid, carry, exclusive).scan_partial(pass);
    rows.total(M::combine).unwrap_or(total)
}

/// The pairwise total of the whole rows of `input`.
#[inline(always)]
pub fn total<S: Simd, M: Monoid>(simd: S, monoid: M, input: &[M::Lane]) -> M::Lane {
    let lanes = Row::<S, M>::LANES;
    let mut rows = Prefix::new(None);
    for row in input.chunks_exact(Row::<S, M>::LEN) {
        let mut vectors = [Vector::<M::Lane, S>::splat(simd, M::IDENTITY); ROW_BYTES / 16];
        for index in 0..Row::<S, M>::VECTORS {
            vectors[index] = monoid
                .encode_vector::<S>(SimdBase::from_slice(simd, &row[index * lanes..][..lanes]));
        }
        unroll!(PAIRS in [16 8 4 2 1] below Row::<S, M>::VECTORS => {
            for pair in 0..PAIRS {
                vectors[pair] = join_neighbours::<S, M>(vectors[2 * pair], vectors[2 * pair + 1]);
            }
        });
        for _ in 0..lanes.ilog2() {
            vectors[0] = join_neighbours::<S, M>(vectors[0], vectors[0]);
        }
        rows.push(vectors[0][0], M::combine);
    }
    rows.total(M::combine).unwrap_or(M::IDENTITY)
}

/// Lanes 0 and 1 joined, then 2 and 3, and so on through both vectors.
#[inline(always)]
fn join_neighbours<S: Simd, M: Monoid>(
    low: Vector<M::Lane, S>,
    high: Vector<M::Lane, S>,
) -> Vector<M::Lane, S> {
    let (even, odd) = low.deinterleave(high);
    M::combine_vectors::<S>(even, odd)
}
