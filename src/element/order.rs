//! The order of elements: scalar by scalar, with a place for NaN.

use super::{Element, Kind, from_scalars};
use crate::gpu::Program;
use crate::ops::Function;
use std::cmp::Ordering;
use std::fmt::Write;

/// Compares two elements: negative if the first wins, positive if the second does, else zero.
/// `rank` in cpp/math/order.hpp does the same for one scalar.
#[derive(Clone, Copy, Debug)]
pub struct Rank<const LARGEST: bool, const NAN_WINS: bool, const ZEROS_TIE: bool>;

impl<const LARGEST: bool, const NAN_WINS: bool, const ZEROS_TIE: bool>
    Rank<LARGEST, NAN_WINS, ZEROS_TIE>
{
    /// The least key wins.
    #[inline(always)]
    fn key(kind: Kind, bits: u128) -> u128 {
        let sign = if kind.has_sign() { kind.top_bit() } else { 0 };
        let (all, magnitude) = (kind.top_bit() | (kind.top_bit() - 1), bits & !sign);
        let ascending = match kind.is_float() {
            true if magnitude > kind.infinity() => return if NAN_WINS { 0 } else { all },
            true if ZEROS_TIE && magnitude == 0 => sign,
            true if bits & sign != 0 => bits ^ all,
            _ => bits ^ sign,
        };
        if LARGEST { ascending ^ all } else { ascending }
    }
}

impl<T: Element, const LARGEST: bool, const NAN_WINS: bool, const ZEROS_TIE: bool> Function<(T, T)>
    for Rank<LARGEST, NAN_WINS, ZEROS_TIE>
{
    type Output = i32;

    #[inline(always)]
    fn evaluate(&self, (a, b): (T, T)) -> i32 {
        if const { ZEROS_TIE && !NAN_WINS && is_native::<T>() } {
            let wins = |a: T, b: T| beats::<T, LARGEST>(a, b) | (equals(a, a) & !equals(b, b));
            return if wins(b, a) { 1 } else { -i32::from(wins(a, b)) };
        }
        let mut rank = 0;
        T::visit_scalars(0, &mut |at, kind| {
            if rank == 0 {
                let key = |value: &T| {
                    // SAFETY: `Layout` lists scalars that lie within the value.
                    Self::key(kind, unsafe { kind.read((&raw const *value).cast::<u8>().add(at)) })
                };
                rank = key(&a).cmp(&key(&b)) as i32;
            }
        });
        rank
    }

    fn describe(&self, program: &mut Program) -> String {
        program.define(|program| {
            let ty = program.type_name::<T>();
            let mut body = String::from("i32 rank = 0;\n");
            T::visit_scalars(0, &mut |at, kind| {
                let [a, b] = ["a", "b"].map(|name| match T::KIND {
                    Some(_) => name.to_owned(),
                    None => format!("part<{kind}, {at}>({name}, 0)"),
                });
                _ = writeln!(body, "if (rank == 0) rank = math::rank<{LARGEST}, {NAN_WINS}, {ZEROS_TIE}>({a}, {b});");
            });
            ("i32".to_owned(), format!("{ty} a, {ty} b"), body + "return rank;\n")
        })
    }
}

/// What every number beats or equals: an infinity, or an integer's extreme.
#[inline(always)]
pub fn bound<T: Element, const LARGEST: bool>() -> T {
    from_scalars(|kind| {
        let sign = if kind.has_sign() { kind.top_bit() } else { 0 };
        match (kind.is_float(), LARGEST) {
            (true, true) => kind.infinity() | sign,
            (true, false) => kind.infinity(),
            (false, true) => sign,
            (false, false) => !sign,
        }
    })
}

/// What every element beats or ties with: the same, but NaN for floats.
#[inline(always)]
pub fn worst<T: Element, const LARGEST: bool>() -> T {
    from_scalars(|kind| match (kind.has_sign(), LARGEST) {
        _ if kind.is_float() => kind.top_bit() - 1,
        (true, true) => kind.top_bit(),
        (true, false) => !kind.top_bit(),
        (false, true) => 0,
        (false, false) => u128::MAX,
    })
}

#[inline(always)]
pub fn is_worst<T: Element, const LARGEST: bool>(value: T) -> bool {
    Rank::<LARGEST, false, true>.evaluate((value, worst::<T, LARGEST>())) == 0
}

/// Whether the processor compares this type.
pub const fn is_native<T: Element>() -> bool {
    matches!(
        T::KIND,
        Some(Kind::Bool | Kind::Unsigned(..=8) | Kind::Signed(..=8) | Kind::F32 | Kind::F64)
    )
}

pub const fn is_native_float<T: Element>() -> bool {
    matches!(T::KIND, Some(Kind::F32 | Kind::F64))
}

/// Compares as the processor does, where it has the type, so that loops vectorise. NaN may be
/// unordered, or may lose.
#[inline(always)]
fn compare<T: Element, const LARGEST: bool>(a: T, b: T, wanted: Ordering) -> bool {
    macro_rules! natively {
        ($($kind:pat => $native:ty),*) => {
            match T::KIND {
                $(Some($kind) => {
                    // SAFETY: this is the type of that kind.
                    let [a, b] = [a, b].map(|value| unsafe { std::mem::transmute_copy::<T, $native>(&value) });
                    if wanted.is_eq() { a == b } else if LARGEST { a > b } else { a < b }
                })*
                _ => Rank::<LARGEST, false, true>.evaluate((a, b)) == wanted as i32,
            }
        };
    }
    natively!(
        Kind::Bool | Kind::Unsigned(1) => u8, Kind::Unsigned(2) => u16, Kind::Unsigned(4) => u32, Kind::Unsigned(8) => u64,
        Kind::Signed(1) => i8, Kind::Signed(2) => i16, Kind::Signed(4) => i32, Kind::Signed(8) => i64,
        Kind::F32 => f32, Kind::F64 => f64
    )
}

#[inline(always)]
pub fn beats<T: Element, const LARGEST: bool>(a: T, b: T) -> bool {
    compare::<T, LARGEST>(a, b, Ordering::Less)
}

/// For numbers; two NaNs may or may not be equal.
#[inline(always)]
pub fn equals<T: Element>(a: T, b: T) -> bool {
    compare::<T, true>(a, b, Ordering::Equal)
}
