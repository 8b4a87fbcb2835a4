//! The instruction set that a queue uses.

use fearless_simd::Level as Detected;

/// Proof that the CPU has an instruction set.
#[derive(Clone, Copy, Debug)]
pub enum Level {
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
    Portable(fearless_simd::Fallback),
}

impl Level {
    /// The levels of this CPU, the best first.
    pub fn available() -> impl Iterator<Item = Self> {
        let _detected = Detected::new();
        [
            #[cfg(target_arch = "x86_64")]
            _detected.as_avx512().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            _detected.as_avx2().map(Self::Avx2),
            #[cfg(target_arch = "aarch64")]
            _detected.as_neon().map(Self::Neon),
            Some(Self::Portable(fearless_simd::Fallback::new())),
        ]
        .into_iter()
        .flatten()
    }

    pub fn best() -> Self {
        Self::available().next().expect("the portable level is always there")
    }

    #[inline(always)]
    pub fn vector_bytes(self) -> usize {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => 64,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => 32,
            _ => 16,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "avx512",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => "neon",
            Self::Portable(_) => "portable",
        }
    }
}

/// Compiles `$body` for each level and runs one. Whatever it calls must be `#[inline(always)]`.
///
/// fearless_simd's own macro would also compile two SSE levels, at twice the build time.
macro_rules! dispatch {
    ($level:expr, $simd:ident => $body:expr) => {
        match $level {
            #[cfg(target_arch = "x86_64")]
            Level::Avx512($simd) => fearless_simd::Simd::vectorize(
                $simd,
                #[inline(always)]
                move || $body,
            ),
            #[cfg(target_arch = "x86_64")]
            Level::Avx2($simd) => fearless_simd::Simd::vectorize(
                $simd,
                #[inline(always)]
                move || $body,
            ),
            #[cfg(target_arch = "aarch64")]
            Level::Neon($simd) => fearless_simd::Simd::vectorize(
                $simd,
                #[inline(always)]
                move || $body,
            ),
            Level::Portable($simd) => fearless_simd::Simd::vectorize(
                $simd,
                #[inline(always)]
                move || $body,
            ),
        }
    };
}
pub(crate) use dispatch;
