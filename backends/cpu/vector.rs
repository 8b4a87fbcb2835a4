//! What the kernels need of SIMD vectors, for any width.

use super::tuning::{ALIGNED_FROM_BYTES, STREAMS};
use fearless_simd::{Select, Simd, SimdBase, SimdElement, SimdMask};

/// A type that vectors hold.
pub trait Lane: SimdElement + bytemuck::Pod + Send + Sync {
    type Vector<S: Simd>: SimdBase<S, Element = Self, ByteVector = S::u8s>;
}

macro_rules! lanes {
    ($($lane:ty => $vector:ident),*) => {$(
        impl Lane for $lane {
            type Vector<S: Simd> = S::$vector;
        }
    )*};
}
lanes!(u8 => u8s, u16 => u16s, u32 => u32s, u64 => u64s, f32 => f32s, f64 => f64s);

pub type Vector<T, S> = <T as Lane>::Vector<S>;
pub type Mask<T, S> = <Vector<T, S> as SimdBase<S>>::Mask;

pub const WIDEST: usize = 64;

/// A rearrangement of lanes that is known at compile time.
pub struct Shuffle {
    bytes: [u8; WIDEST],
    /// One bit for each lane that changes.
    moved: u64,
    within_blocks: bool,
}

/// Where a lane's new value comes from.
pub enum Source {
    /// In each group of twice this many lanes, the upper half takes the lower half's last.
    LastOfLowerHalf(usize),
    /// Each group of this many lanes takes its last.
    LastOfGroup(usize),
    /// The lane this many further on, wrapping round.
    Ahead(usize),
    /// Neighbouring groups of this many lanes change places.
    Swapped(usize),
}

impl Shuffle {
    pub const fn new<S: Simd, V: SimdBase<S>>(source: Source) -> Self {
        let size = size_of::<V::Element>();
        let mut shuffle = Self { bytes: [0; WIDEST], moved: 0, within_blocks: true };
        let mut byte = 0;
        while byte < V::LEN * size {
            let lane = byte / size;
            let (from, moves) = match source {
                Source::LastOfLowerHalf(half) => {
                    ((lane & !(2 * half - 1)) + half - 1, lane & half != 0)
                }
                Source::LastOfGroup(group) => (lane | (group - 1), true),
                Source::Ahead(distance) => (lane + distance, true),
                Source::Swapped(group) => (lane ^ group, true),
            };
            shuffle.bytes[byte] = (from % V::LEN * size + byte % size) as u8;
            shuffle.moved |= (moves as u64) << lane;
            shuffle.within_blocks &= shuffle.bytes[byte] as usize / 16 == byte / 16;
            byte += 1;
        }
        byte = 0;
        while shuffle.within_blocks && byte < WIDEST {
            shuffle.bytes[byte] %= 16;
            byte += 1;
        }
        shuffle
    }

    #[inline(always)]
    pub fn apply<S: Simd, V: SimdBase<S, ByteVector = S::u8s>>(&self, simd: S, vector: V) -> V {
        let indices = S::u8s::from_slice(simd, &self.bytes[..S::u8s::LEN]);
        if self.within_blocks {
            vector.swizzle_dyn_within_blocks(indices)
        } else {
            vector.swizzle_dyn(indices)
        }
    }

    /// The lanes that move.
    #[inline(always)]
    pub fn moved(&self) -> u64 {
        self.moved
    }
}

/// The vector that starts 2^`STEP` lanes before `later`, which is a multiple of four bytes.
#[inline(always)]
pub fn slide<S: Simd, V: SimdBase<S, ByteVector = S::u8s>, const STEP: usize>(
    simd: S,
    earlier: V,
    later: V,
) -> V {
    if const { size_of::<V>() == 32 } {
        let middle = middle_halves(simd, earlier, later).to_bytes();
        return V::from_bytes(match const { size_of::<V::Element>() << STEP } {
            4 => middle.slide_within_blocks::<12>(later.to_bytes()),
            8 => middle.slide_within_blocks::<8>(later.to_bytes()),
            _ => middle,
        });
    }
    unroll!(START in [8 12 32 48 56 60] below size_of::<V>() => {
        if const { START + (size_of::<V::Element>() << STEP) == size_of::<V>() } {
            return V::from_bytes(earlier.to_bytes().slide::<START>(later.to_bytes()));
        }
    });
    unreachable!("the list has every width and step")
}

/// The upper half of `earlier`, then the lower half of `later`, on AVX2. Given an intrinsic, LLVM
/// would use `vpermq`, which takes Zen 3 twice as long.
#[inline(always)]
pub fn middle_halves<S: Simd, V: SimdBase<S, ByteVector = S::u8s>>(
    _simd: S,
    _earlier: V,
    _later: V,
) -> V {
    #[cfg(target_arch = "x86_64")]
    if _simd.level().as_avx2().is_some() {
        use std::arch::x86_64::__m256i;

        #[inline]
        #[target_feature(enable = "avx2")]
        fn permute(earlier: __m256i, later: __m256i) -> __m256i {
            let middle: __m256i;
            // SAFETY: it touches only these registers.
            unsafe {
                std::arch::asm!(
                    "vperm2i128 {}, {}, {}, 0x21",
                    lateout(ymm_reg) middle, in(ymm_reg) earlier, in(ymm_reg) later,
                    options(pure, nomem, nostack, preserves_flags),
                );
            }
            middle
        }

        let earlier = bytemuck::pod_read_unaligned(_earlier.to_bytes().as_slice());
        let later = bytemuck::pod_read_unaligned(_later.to_bytes().as_slice());
        // SAFETY: the level proves that the CPU has AVX2.
        let middle = unsafe { permute(earlier, later) };
        return V::from_bytes(S::u8s::from_slice(_simd, bytemuck::bytes_of(&middle)));
    }
    unreachable!("only AVX2 has vectors of two halves")
}

/// The elements before the first aligned vector, if there are enough to be worth aligning. A load that
/// spans two cache lines takes twice as long.
#[inline(always)]
pub fn unaligned_head<T>(values: &[T], vector_bytes: usize) -> usize {
    let bytes = values.as_ptr().addr().wrapping_neg() % vector_bytes;
    if size_of_val(values) >= ALIGNED_FROM_BYTES { bytes / size_of::<T>() } else { 0 }
}

/// Indexing a vector in place can make LLVM keep that lane apart from the others, and join them
/// again for every operation. This costs a store and a load instead.
#[inline(always)]
pub fn lane_of<S: Simd, V: SimdBase<S>>(vector: V, lane: usize) -> V::Element {
    std::hint::black_box(vector).as_slice()[lane]
}

/// Loads fewer values than a vector has lanes, followed by `fill`.
#[inline(always)]
pub fn load_partial<S: Simd, V: SimdBase<S>>(
    simd: S,
    values: &[V::Element],
    fill: V::Element,
) -> V {
    let mut vector = V::splat(simd, fill);
    vector.as_mut_slice()[..values.len()].copy_from_slice(values);
    vector
}

/// Loads what follows the whole vectors of `values`, and then `fill`.
#[inline(always)]
pub fn load_rest<T: Lane, S: Simd>(simd: S, values: &[T], fill: T) -> Vector<T, S> {
    static COUNTING: [u8; 2 * WIDEST] = {
        let (mut bytes, mut at) = ([0; 2 * WIDEST], 0);
        while at < WIDEST {
            bytes[at] = at as u8;
            at += 1;
        }
        bytes
    };
    let lanes = Vector::<T, S>::LEN;
    let Some(start) = values.len().checked_sub(lanes) else {
        return load_partial(simd, values, fill);
    };
    // A copy to the stack would stall the load that follows it.
    let (last, rest) = (Vector::<T, S>::from_slice(simd, &values[start..]), values.len() % lanes);
    let sources = &COUNTING[(lanes - rest) * size_of::<T>()..][..S::u8s::LEN];
    Mask::<T, S>::from_bitmask(simd, (1 << rest) - 1)
        .select(last.swizzle_dyn(S::u8s::from_slice(simd, sources)), SimdBase::splat(simd, fill))
}

/// Runs the body with `$index` as each listed constant that is below `$limit`. Vectors stay in
/// registers only if loops over them are unrolled, which LLVM does not do for bodies this large.
macro_rules! unroll {
    ($index:ident in [$($value:literal)*] below $limit:expr => $body:block) => {$(
        if const { $value < $limit } {
            const $index: usize = $value;
            $body
        }
    )*};
}
pub(super) use unroll;

/// The elements in each stream of `len` in all: whole vectors, which leave a few over.
#[inline(always)]
pub fn stream_len<T>(len: usize) -> usize {
    let lanes = WIDEST / size_of::<T>();
    len / STREAMS / lanes * lanes
}
