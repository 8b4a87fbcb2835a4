//! The types that arrays may hold.

mod kind;
pub(crate) mod order;

pub use kind::Kind;

use crate::cpu::kernels::{Bools, Composite, Family, Floats, Integers};
use crate::expression::{BitwiseMath, FloatMath, IntegerMath, NumberMath, Primitive};
use std::hint::select_unpredictable;
use std::mem::MaybeUninit;

/// A type that arrays may hold: a [`Scalar`], a tuple of up to eight elements, an array of them,
/// or a struct with [`#[derive(Element)]`](macro@crate::Element).
///
/// A GPU takes elements of up to 128 bytes, and the CPU of up to 1024. Elements are ordered field
/// by field, so `[u8; N]`, `[u16; N]` and `[u32; N]` compare as fixed-width strings.
#[diagnostic::on_unimplemented(
    note = "numbers, bool, and tuples and arrays of them are elements; a struct needs #[derive(Element)]"
)]
pub trait Element: Layout {}

/// A number or a `bool`: what [`cast`](crate::cast) takes, and what [`op!`](crate::op) compares.
pub trait Scalar: Element + Default + Primitive {}

/// An integer or a float: what [`Sum`](crate::ops::Sum), [`Product`](crate::ops::Product) and
/// [`Sub`](crate::ops::Sub) take.
pub trait Number: Scalar + Primitive<Math: NumberMath<Self>> {}

/// An integer or a `bool`: what the bit operators take.
pub trait Bitwise: Scalar + Primitive<Math: BitwiseMath<Self>> {}

/// An integer of 8 to 128 bits.
pub trait Integer: Number + Bitwise + Primitive<Math: IntegerMath<Self>> {}

/// `f32` or `f64` or, with the feature `half`, that crate's `f16` or `bf16`.
pub trait Float: Number + Primitive<Math: FloatMath<Self>> {}

/// Where an element's scalars are.
///
/// # Safety
/// `visit_scalars` must list every byte that is not padding, once, as a scalar of its true kind.
/// Any valid scalars must make a valid value.
pub unsafe trait Layout: Copy + Send + Sync + 'static {
    /// The CPU's kernels for built-in operators.
    type Family: Family;
    /// `None` if it is not a scalar.
    const KIND: Option<Kind> = None;
    /// Whether some bit patterns are not values.
    const HAS_BOOL: bool;

    /// Calls `visit` with each scalar's offset, plus `at`, in the order of declaration.
    fn visit_scalars(at: usize, visit: &mut impl FnMut(usize, Kind));
}

#[inline(always)]
pub(crate) fn zeroed<T: Layout>() -> T {
    // SAFETY: zero is a value of every scalar.
    unsafe { MaybeUninit::zeroed().assume_init() }
}

/// Copies the scalars of `value` to their offsets in `bytes`, and leaves the padding unread.
#[inline(always)]
pub(crate) fn write_bytes<T: Layout>(value: &T, bytes: &mut [u8]) {
    T::visit_scalars(0, &mut |at, kind| {
        // SAFETY: `Layout` lists scalars that lie within the value.
        let scalar = unsafe {
            std::slice::from_raw_parts((&raw const *value).cast::<u8>().add(at), kind.size())
        };
        bytes[at..][..kind.size()].copy_from_slice(scalar);
    });
}

/// The element that a device wrote to `bytes`.
#[inline(always)]
pub(crate) fn read_bytes<T: Layout>(bytes: &[u8]) -> T {
    let mut value = MaybeUninit::<T>::uninit();
    // SAFETY: every byte is written, and any bits are a scalar once bools are normalised.
    unsafe {
        value.as_mut_ptr().cast::<u8>().copy_from(bytes[..size_of::<T>()].as_ptr(), size_of::<T>());
        normalise::<T>(value.as_mut_ptr().cast(), 1);
        value.assume_init()
    }
}

/// The element whose every scalar has the low bits of what `bits` gives for its kind.
#[inline(always)]
pub(crate) fn from_scalars<T: Layout>(bits: impl Fn(Kind) -> u128) -> T {
    let mut value: T = zeroed();
    T::visit_scalars(0, &mut |at, kind| {
        let bits = if kind == Kind::Bool { u128::from(bits(kind) as u8 != 0) } else { bits(kind) };
        let low = if cfg!(target_endian = "big") { 16 - kind.size() } else { 0 };
        // SAFETY: `Layout` lists scalars that lie within the value, and these bits are valid for one.
        unsafe {
            (&raw mut value)
                .cast::<u8>()
                .add(at)
                .copy_from(bits.to_ne_bytes()[low..].as_ptr(), kind.size())
        };
    });
    value
}

#[inline(always)]
pub(crate) fn from_low_bits<T: Layout>(bits: u128) -> T {
    from_scalars(|_| bits)
}

/// `value` if `keep`, or else `other`. A choice between floats would be a branch, which a mask mispredicts.
#[inline(always)]
pub(crate) fn choose<T: Element>(keep: bool, value: T, other: T) -> T {
    let Some(kind) = T::KIND.filter(|kind| kind.is_float()) else {
        return select_unpredictable(keep, value, other);
    };
    // SAFETY: each is a scalar of this kind.
    let [value, other] =
        [value, other].map(|scalar| unsafe { kind.read((&raw const scalar).cast()) });
    from_low_bits(select_unpredictable(keep, value, other))
}

/// Makes each bool 0 or 1.
///
/// # Safety
/// `values` must be valid for `len` elements whose bytes are all initialised.
pub(crate) unsafe fn normalise<T: Layout>(values: *mut u8, len: usize) {
    for index in 0..if T::HAS_BOOL { len } else { 0 } {
        T::visit_scalars(index * size_of::<T>(), &mut |at, kind| {
            if kind == Kind::Bool {
                // SAFETY: the scalar lies within the caller's range.
                unsafe { *values.add(at) = u8::from(*values.add(at) != 0) };
            }
        });
    }
}

macro_rules! scalars {
    ($($scalar:ty => $kind:expr, $family:ty, $($class:ident)+;)*) => {$(
        // SAFETY: a scalar is its own one field.
        unsafe impl Layout for $scalar {
            type Family = $family;
            const KIND: Option<Kind> = Some($kind);
            const HAS_BOOL: bool = matches!($kind, Kind::Bool);

            #[inline(always)]
            fn visit_scalars(at: usize, visit: &mut impl FnMut(usize, Kind)) {
                visit(at, $kind);
            }
        }

        impl Element for $scalar {}
        impl Scalar for $scalar {}
        $(impl $class for $scalar {})+
    )*};
}

macro_rules! integers {
    ($($unsigned:ty, $signed:ty => $family:ty;)*) => {$(
        scalars! {
            $unsigned => Kind::Unsigned(size_of::<$unsigned>()), $family, Number Bitwise Integer;
            $signed => Kind::Signed(size_of::<$signed>()), $family, Number Bitwise Integer;
        }
    )*};
}

#[cfg(target_pointer_width = "64")]
type Address = u64;
#[cfg(target_pointer_width = "32")]
type Address = u32;

integers! {
    u8, i8 => Integers<u8>;
    u16, i16 => Integers<u16>;
    u32, i32 => Integers<u32>;
    u64, i64 => Integers<u64>;
    u128, i128 => Composite;
    usize, isize => Integers<Address>;
}
scalars! {
    bool => Kind::Bool, Bools, Bitwise;
    f32 => Kind::F32, Floats<f32, u32>, Number Float;
    f64 => Kind::F64, Floats<f64, u64>, Number Float;
}
#[cfg(feature = "half")]
scalars! {
    half::f16 => Kind::F16, Composite, Number Float;
    half::bf16 => Kind::Bf16, Composite, Number Float;
}

impl<T: Element, const N: usize> Element for [T; N] {}

// SAFETY: an array is its elements, end to end.
unsafe impl<T: Element, const N: usize> Layout for [T; N] {
    type Family = Composite;
    const HAS_BOOL: bool = T::HAS_BOOL;

    #[inline(always)]
    fn visit_scalars(at: usize, visit: &mut impl FnMut(usize, Kind)) {
        const { assert!(N > 0, "an empty array is not an element") };
        for index in 0..N {
            T::visit_scalars(at + index * size_of::<T>(), visit);
        }
    }
}

macro_rules! tuples {
    ($(($($field:ident $index:tt),*))*) => {$(
        // SAFETY: every field is listed, at its own offset.
        unsafe impl<$($field: Element),*> Layout for ($($field,)*) {
            type Family = Composite;
            const HAS_BOOL: bool = false $(|| $field::HAS_BOOL)*;

            #[inline(always)]
            fn visit_scalars(_at: usize, _visit: &mut impl FnMut(usize, Kind)) {
                $($field::visit_scalars(_at + std::mem::offset_of!(Self, $index), _visit);)*
            }
        }
    )*};
    (elements $(($($field:ident $index:tt),*))*) => {$(
        tuples!(($($field $index),*));
        impl<$($field: Element),*> Element for ($($field,)*) {}
    )*};
}
// The value of a statement in `op!`.
tuples!(());
tuples!(elements
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
);
