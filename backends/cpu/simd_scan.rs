//! Scan on one thread, in the order of docs/float-order.md.

use super::Pass;
use super::monoid::Monoid;
use super::prefix::Prefix;
use super::streaming::{Streaming, prefetch, prefetch_output};
use super::vector::{
    Mask, Shuffle, Source, Vector, WIDEST, lane_of, load_partial, middle_halves, slide, unroll,
};
use crate::call::ROW_BYTES;
use fearless_simd::{Select, Simd, SimdBase, SimdMask};

/// Enough for a row of the narrowest vectors, and its total.
const LEVELS: usize = (ROW_BYTES / 16).ilog2() as usize + 1;
/// Vectors that take each step side by side, so that one's latency hides behind the others.
const ABREAST: usize = 8;

#[derive(Clone, Copy)]
pub struct Mode {
    pub exclusive: bool,
    pub streams: bool,
    /// How many bytes ahead of the input to prefetch, if any.
    pub ahead: usize,
}

/// The scan of a row: Sklansky's, or by sliding windows.
struct Row<S: Simd, M: Monoid> {
    simd: S,
    monoid: M,
    exclusive: bool,
    /// The lanes that each step within a vector changes.
    upper_halves: [Mask<M::Lane, S>; WIDEST.ilog2() as usize],
    /// Into the row or, if the order is free, into the next vector. With windows, the last vector's results.
    carry: Vector<M::Lane, S>,
    /// For each set bit of the next vector's number, the total of the vectors it stands for. With
    /// windows, the last vector's before each step.
    blocks: [Vector<M::Lane, S>; LEVELS],
    /// The last result so far, in lane 0.
    previous: Vector<M::Lane, S>,
    /// The row's total so far, in the last lane.
    through: Vector<M::Lane, S>,
}

impl<S: Simd, M: Monoid> Row<S, M> {
    const LANES: usize = Vector::<M::Lane, S>::LEN;
    const LEN: usize = ROW_BYTES / size_of::<M::Lane>();
    const VECTORS: usize = Self::LEN / Self::LANES;
    /// AVX2 is slow across its two halves, so one swap serves the last step and the total.
    const SWAPS_HALVES: bool = size_of::<Vector<M::Lane, S>>() == 32;
    /// If the order is free, sliding windows take fewer operations. Narrow lanes slide slowly.
    const HAS_WINDOWS: bool = M::ANY_ORDER && size_of::<M::Lane>() >= 4;

    /// LLVM makes an operation under a constant mask into two instructions. With `hide_masks`,
    /// AVX-512 takes one.
    #[inline(always)]
    fn new(simd: S, monoid: M, carry: M::Lane, exclusive: bool, hide_masks: bool) -> Self {
        let mut upper_halves = [SimdMask::splat(simd, false); WIDEST.ilog2() as usize];
        unroll!(STEP in [0 1 2 3 4 5] below Self::LANES.ilog2() => {
            let lanes = const { &Shuffle::new::<S, Vector<M::Lane, S>>(Source::LastOfLowerHalf(1 << STEP)) }.moved();
            let hides = hide_masks && size_of::<Vector<M::Lane, S>>() == WIDEST;
            upper_halves[STEP] = SimdMask::from_bitmask(simd, if hides { std::hint::black_box(lanes) } else { lanes });
        });
        let carry = SimdBase::splat(simd, carry);
        Self {
            simd,
            monoid,
            exclusive,
            upper_halves,
            carry,
            blocks: [SimdBase::splat(simd, M::IDENTITY); LEVELS],
            previous: carry,
            through: carry,
        }
    }

    /// Turns the row's vectors from number `first` on into results. They were loaded from `row`.
    #[inline(always)]
    fn scan<const N: usize>(
        &mut self,
        row: &[M::Lane],
        first: usize,
        vectors: &mut [Vector<M::Lane, S>; N],
    ) {
        let simd = self.simd;
        for vector in &mut *vectors {
            *vector = self.monoid.encode_vector::<S>(*vector);
        }
        if const { Self::HAS_WINDOWS } {
            self.by_windows(&row[first * Self::LANES..], vectors);
        } else {
            self.by_halves(first, vectors);
        }
        if self.exclusive {
            let behind =
                const { &Shuffle::new::<S, Vector<M::Lane, S>>(Source::Ahead(Self::LANES - 1)) };
            for vector in &mut *vectors {
                let rotated = behind.apply(simd, *vector);
                *vector = Mask::<M::Lane, S>::from_bitmask(simd, 1).select(self.previous, rotated);
                self.previous = rotated;
            }
        }
        for vector in vectors {
            *vector = self.monoid.decode_vector::<S>(*vector);
        }
    }

    /// Each step doubles a window that ends at each lane. A result is the one a vector earlier, and the
    /// window since.
    #[inline(always)]
    fn by_windows<const N: usize>(
        &mut self,
        input: &[M::Lane],
        vectors: &mut [Vector<M::Lane, S>; N],
    ) {
        unroll!(AT in [0 1 2 3 4 5 6 7] below N => {
            let mut windows = vectors[AT];
            unroll!(STEP in [0 1 2 3] below Self::LANES.ilog2() => {
                let earlier = std::mem::replace(&mut self.blocks[STEP], windows);
                // On AVX2 a load is cheaper than the first slide. In place, the input before these
                // vectors has been overwritten.
                let behind = if const { Self::SWAPS_HALVES && STEP == 0 && AT != 0 } {
                    let values = &input[AT * Self::LANES - 1..][..Self::LANES];
                    self.monoid.encode_vector::<S>(SimdBase::from_slice(self.simd, values))
                } else {
                    slide::<S, _, STEP>(self.simd, earlier, windows)
                };
                windows = M::combine_vectors::<S>(behind, windows);
            });
            self.carry = M::combine_vectors::<S>(self.carry, windows);
            vectors[AT] = self.carry;
        });
    }

    #[inline(always)]
    fn by_halves<const N: usize>(&mut self, first: usize, vectors: &mut [Vector<M::Lane, S>; N]) {
        unroll!(STEP in [0 1 2 3 4 5] below Self::LANES.ilog2() - Self::SWAPS_HALVES as u32 => {
            let lower = const { &Shuffle::new::<S, Vector<M::Lane, S>>(Source::LastOfLowerHalf(1 << STEP)) };
            for vector in &mut *vectors {
                *vector = self.join_where(self.upper_halves[STEP], lower.apply(self.simd, *vector), *vector);
            }
        });
        unroll!(AT in [0 1 2 3 4 5 6 7] below N => {
            let (vector, total) = self.finish(vectors[AT]);
            vectors[AT] = self.join(first + AT, vector, total);
        });
    }

    /// On AVX2 a shuffle can fill the other lanes with zeros, which spares an integer sum its blend.
    #[inline(always)]
    fn join_where(
        &self,
        lanes: Mask<M::Lane, S>,
        left: Vector<M::Lane, S>,
        right: Vector<M::Lane, S>,
    ) -> Vector<M::Lane, S> {
        if M::ANY_ORDER && Self::SWAPS_HALVES {
            return M::combine_vectors::<S>(
                lanes.select(left, SimdBase::splat(self.simd, M::IDENTITY)),
                right,
            );
        }
        lanes.select(M::combine_vectors::<S>(left, right), right)
    }

    /// A vector after its last step, and its total in every lane.
    #[inline(always)]
    fn finish(&self, vector: Vector<M::Lane, S>) -> (Vector<M::Lane, S>, Vector<M::Lane, S>) {
        if !Self::SWAPS_HALVES {
            return (vector, self.last_of(vector));
        }
        let own =
            const { &Shuffle::new::<S, Vector<M::Lane, S>>(Source::LastOfGroup(Self::LANES / 2)) }
                .apply(self.simd, vector);
        let other = middle_halves(self.simd, own, own);
        let upper = self.upper_halves[Self::LANES.ilog2() as usize - 1];
        (self.join_where(upper, other, vector), M::combine_vectors::<S>(other, own))
    }

    #[inline(always)]
    fn last_of(&self, vector: Vector<M::Lane, S>) -> Vector<M::Lane, S> {
        const { &Shuffle::new::<S, Vector<M::Lane, S>>(Source::LastOfGroup(Self::LANES)) }
            .apply(self.simd, vector)
    }

    /// Applies the vectors before number `index`, then the carry.
    #[inline(always)]
    fn join(
        &mut self,
        index: usize,
        mut vector: Vector<M::Lane, S>,
        mut total: Vector<M::Lane, S>,
    ) -> Vector<M::Lane, S> {
        if M::ANY_ORDER {
            let next = M::combine_vectors::<S>(self.carry, total);
            return M::combine_vectors::<S>(std::mem::replace(&mut self.carry, next), vector);
        }
        unroll!(LEVEL in [0 1 2 3 4 5] below Self::VECTORS.ilog2() + 1 => {
            if index >> LEVEL & 1 == 1 {
                vector = M::combine_vectors::<S>(self.blocks[LEVEL], vector);
                total = M::combine_vectors::<S>(self.blocks[LEVEL], total);
            } else if index.trailing_ones() as usize == LEVEL {
                self.blocks[LEVEL] = if Self::SWAPS_HALVES { total } else { self.last_of(vector) };
            }
        });
        self.through = vector;
        M::combine_vectors::<S>(self.carry, vector)
    }

    #[inline(always)]
    fn load(&self, pass: &Pass<'_, M::Lane>, index: usize) -> Vector<M::Lane, S> {
        SimdBase::from_slice(self.simd, &pass.input()[index * Self::LANES..][..Self::LANES])
    }

    /// Scans a whole row.
    #[inline(always)]
    fn scan_whole(&mut self, mut pass: Pass<'_, M::Lane>, streaming: Option<&Streaming>) {
        if !M::ANY_ORDER {
            self.previous = self.carry;
        }
        unroll!(FIRST in [0 8 16 24] below Self::VECTORS => {
            let mut vectors = [self.carry; ABREAST];
            for (at, vector) in vectors.iter_mut().enumerate() {
                *vector = self.load(&pass, FIRST + at);
            }
            self.scan(pass.input(), FIRST, &mut vectors);
            if let Some(streaming) = streaming {
                for (at, vector) in vectors.iter().enumerate() {
                    // SAFETY: a lane has no padding, each is written once, and a streaming pass is not in place.
                    unsafe { streaming.write(&mut pass, (FIRST + at) * Self::LANES, vector.as_slice()) };
                }
            } else {
                prefetch_output(&mut pass, FIRST * Self::LANES, ABREAST * Self::LANES);
                for (at, vector) in vectors.iter().enumerate() {
                    pass.write((FIRST + at) * Self::LANES, vector.as_slice());
                }
            }
        });
    }

    /// Scans part of a row, which is not empty, and returns what `scan` would for it.
    #[inline(always)]
    fn scan_partial(mut self, mut pass: Pass<'_, M::Lane>) -> M::Lane {
        let (whole, rest) = (pass.len() / Self::LANES, pass.len() % Self::LANES);
        for index in 0..whole {
            let mut vectors = [self.load(&pass, index)];
            self.scan(pass.input(), index, &mut vectors);
            pass.write(index * Self::LANES, vectors[0].as_slice());
        }
        if rest > 0 {
            let padding = self.monoid.decode(M::IDENTITY);
            let mut vectors =
                [load_partial(self.simd, &pass.input()[whole * Self::LANES..], padding)];
            self.scan(pass.input(), whole, &mut vectors);
            pass.write(whole * Self::LANES, &vectors[0].as_slice()[..rest]);
        }
        lane_of(if M::ANY_ORDER { self.carry } else { self.through }, Self::LANES - 1)
    }
}

/// Returns the next carry if the order is free, and otherwise the pairwise total without `start`.
#[inline(always)]
pub fn scan<S: Simd, M: Monoid>(
    simd: S,
    monoid: M,
    mut pass: Pass<'_, M::Lane>,
    start: M::Lane,
    mode: Mode,
) -> M::Lane {
    let (mut carry, mut rows) = (start, Prefix::new(Some(start)));
    if pass.len() >= Row::<S, M>::LEN {
        let streaming = Streaming::start(mode.streams, &pass, 0);
        let mut row = Row::new(simd, monoid, carry, mode.exclusive, true);
        while pass.len() >= Row::<S, M>::LEN {
            let whole = pass.take(Row::<S, M>::LEN);
            if mode.ahead > 0 {
                prefetch(whole.input(), mode.ahead);
            }
            row.scan_whole(whole, streaming.as_ref());
            if !M::ANY_ORDER {
                let total = row.blocks[Row::<S, M>::VECTORS.ilog2() as usize][0];
                row.carry = SimdBase::splat(simd, rows.push(total, M::combine));
            }
        }
        carry = lane_of(row.carry, Row::<S, M>::LANES - 1);
    }
    let rest = match pass.is_empty() {
        true if M::ANY_ORDER => carry,
        true => M::IDENTITY,
        false => Row::new(simd, monoid, carry, mode.exclusive, false).scan_partial(pass),
    };
    rows.total_with(rest, M::combine)
}

/// The pairwise total of the whole rows of `input`.
#[inline(always)]
pub fn total<S: Simd, M: Monoid>(simd: S, monoid: M, input: &[M::Lane]) -> M::Lane {
    let lanes = Row::<S, M>::LANES;
    let mut rows = Prefix::new(None);
    for row in input.chunks_exact(Row::<S, M>::LEN) {
        let mut vectors = [Vector::<M::Lane, S>::splat(simd, M::IDENTITY); ROW_BYTES / 16];
        for (vector, values) in vectors.iter_mut().zip(row.chunks_exact(lanes)) {
            *vector = monoid.encode_vector::<S>(SimdBase::from_slice(simd, values));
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
