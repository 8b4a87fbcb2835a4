//! The order of elements: scalar by scalar, with a place for NaN.

use super::{Element, Kind};
use crate::gpu::Program;
use crate::ops::Function;
use std::fmt::Write;

/// Compares two elements: negative if the first wins, positive if the second does, else zero.
/// `rank` in cpp/math/order.hpp does the same for one scalar.
#[derive(Clone, Copy, Debug)]
pub struct Rank<const LARGEST: bool, const NAN_WINS: bool, const ZEROS_TIE: bool>;

impl<const LARGEST: bool, const NAN_WINS: bool, const ZEROS_TIE: bool> Rank<LARGEST, NAN_WINS, ZEROS_TIE> {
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
        let mut rank = 0;
        T::visit_scalars(0, &mut |at, kind| {
            if rank == 0 {
                // SAFETY: `Layout` lists scalars that lie within the value.
                let key = |value: &T| Self::key(kind, unsafe { kind.read((&raw const *value).cast::<u8>().add(at)) });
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
