//! The kinds of scalar.

use std::fmt;

/// A scalar type, for code that has no type parameter. It displays as its name on a device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Kind {
    Bool,
    /// With its size.
    Unsigned(usize),
    Signed(usize),
    F16,
    Bf16,
    F32,
    F64,
}

impl Kind {
    #[inline(always)]
    pub(crate) const fn size(self) -> usize {
        match self {
            Self::Unsigned(size) | Self::Signed(size) => size,
            Self::Bool => 1,
            Self::F16 | Self::Bf16 => 2,
            Self::F32 => 4,
            Self::F64 => 8,
        }
    }

    /// 0 if it is not a float.
    #[inline(always)]
    pub(crate) const fn fraction_bits(self) -> u32 {
        match self {
            Self::F16 => 10,
            Self::Bf16 => 7,
            Self::F32 => 23,
            Self::F64 => 52,
            _ => 0,
        }
    }

    #[inline(always)]
    pub(crate) const fn is_float(self) -> bool {
        self.fraction_bits() > 0
    }

    #[inline(always)]
    pub(crate) const fn has_sign(self) -> bool {
        !matches!(self, Self::Bool | Self::Unsigned(_))
    }

    #[inline(always)]
    pub(crate) const fn top_bit(self) -> u128 {
        1 << (8 * self.size() - 1)
    }

    /// The bits of a float's positive infinity.
    #[inline(always)]
    pub(crate) const fn infinity(self) -> u128 {
        self.top_bit() - (1 << self.fraction_bits())
    }

    /// # Safety
    /// `scalar` must point to one of this kind.
    #[inline(always)]
    pub(crate) unsafe fn read(self, scalar: *const u8) -> u128 {
        // SAFETY: the caller vouches for this many initialised bytes.
        unsafe {
            match self.size() {
                1 => scalar.read().into(),
                2 => scalar.cast::<u16>().read_unaligned().into(),
                4 => scalar.cast::<u32>().read_unaligned().into(),
                8 => scalar.cast::<u64>().read_unaligned().into(),
                _ => scalar.cast::<u128>().read_unaligned(),
            }
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("bool"),
            Self::Unsigned(size) => write!(f, "u{}", 8 * size),
            Self::Signed(size) => write!(f, "i{}", 8 * size),
            Self::F16 => f.write_str("f16"),
            Self::Bf16 => f.write_str("bf16"),
            Self::F32 => f.write_str("f32"),
            Self::F64 => f.write_str("f64"),
        }
    }
}
