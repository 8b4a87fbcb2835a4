//! Runs an operator's body on symbols, and writes one C++ statement for each step.

#![allow(missing_docs, clippy::wrong_self_convention)]

use super::operator::{Arguments, Named};
use super::{Kind, Layout};
use crate::element::{write_bytes, zeroed};
use crate::gpu::{type_name, uses_f64};
use crate::ops::Function;
use crate::{Element, Float, Integer, Number, Scalar};
use std::cell::{Cell, RefCell};
use std::fmt::{self, Write};
use std::marker::PhantomData;

/// A variable, or a part of one.
pub struct Symbol<T> {
    variable: u32,
    /// Bytes from the variable's start: a constant, and the variable that holds any more.
    part: Option<(usize, Option<u32>)>,
    ty: PhantomData<T>,
}

impl<T> Clone for Symbol<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Symbol<T> {}

fn is_half<T: Layout>() -> bool {
    matches!(T::KIND, Some(Kind::F16 | Kind::Bf16))
}

fn variable_or_zero(variable: Option<u32>) -> String {
    variable.map_or("0".to_owned(), |variable| format!("v{variable}"))
}

/// The expression that reads it.
impl<T: Layout> fmt::Display for Symbol<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.part {
            None => write!(f, "v{}", self.variable),
            Some((at, more)) => {
                write!(
                    f,
                    "part<{}, {at}>(v{}, {})",
                    type_name::<T>(),
                    self.variable,
                    variable_or_zero(more)
                )
            }
        }
    }
}

impl<T: Layout> Symbol<T> {
    /// The part that `select` borrows, at the offset that rustc gave it.
    pub fn part<P: Layout>(self, select: impl FnOnce(&T) -> &P) -> Symbol<P> {
        let whole: T = zeroed();
        self.part_at(select(&whole), &whole)
    }

    /// Is compiled once for each pair of types, not for each `select`.
    fn part_at<P: Layout>(self, part: *const P, whole: *const T) -> Symbol<P> {
        let at = part.addr().wrapping_sub(whole.addr());
        assert!(at <= size_of::<T>() && size_of::<P>() <= size_of::<T>() - at);
        if T::KIND.is_some() || size_of::<T>() == 0 {
            return Symbol { variable: self.variable, part: self.part, ty: PhantomData };
        }
        self.offset(at)
    }

    fn offset<P>(self, bytes: usize) -> Symbol<P> {
        let (at, more) = self.part.unwrap_or_default();
        Symbol { variable: self.variable, part: Some((at + bytes, more)), ty: PhantomData }
    }

    /// A value of its type, from which rustc infers that of a tuple or struct.
    pub fn example(self) -> T {
        zeroed()
    }

    pub(super) fn operand(self) -> String {
        if is_half::<T>() { format!("{self}.widened()") } else { self.to_string() }
    }
}

/// Writes the body of a function that returns an `R`.
pub struct Tracer<R> {
    body: RefCell<String>,
    variables: Cell<u32>,
    uses_f64: Cell<bool>,
    result: PhantomData<R>,
}

impl<R: Element> Tracer<R> {
    pub(super) fn new() -> Self {
        Self {
            body: RefCell::default(),
            variables: Cell::new(0),
            uses_f64: Cell::new(false),
            result: PhantomData,
        }
    }

    /// The body, and whether it needs f64.
    pub(super) fn into_body(self) -> (String, bool) {
        (self.body.into_inner(), self.uses_f64.get())
    }

    fn emit(&self, statement: fmt::Arguments<'_>) {
        _ = writeln!(self.body.borrow_mut(), "{statement}");
    }

    /// A new variable. `()` needs none.
    pub(super) fn declare<T: Layout>(&self, value: impl fmt::Display) -> Symbol<T> {
        let variable = self.variables.replace(self.variables.get() + 1);
        self.uses_f64.set(self.uses_f64.get() || uses_f64::<T>());
        if size_of::<T>() > 0 {
            self.emit(format_args!("{} v{variable} = {value};", type_name::<T>()));
        }
        Symbol { variable, part: None, ty: PhantomData }
    }

    pub(super) fn compute<T: Layout>(&self, function: &str, operands: &[String]) -> Symbol<T> {
        let call = format!("math::{function}({})", operands.join(", "));
        self.declare(if is_half::<T>() {
            format!("{}::nearest({call})", type_name::<T>())
        } else {
            call
        })
    }

    /// Literals travel as bits, so that no compiler parses one differently.
    pub fn constant<T: Layout>(&self, value: T) -> Symbol<T> {
        let mut words = vec![0u32; size_of::<T>().div_ceil(4)];
        write_bytes(&value, bytemuck::cast_slice_mut(&mut words));
        let list: Vec<String> = words.iter().map(|word| format!("{word:#x}u")).collect();
        self.declare(format_args!(
            "copy_bits<{}>(Words<{}>{{{{{}}}}})",
            type_name::<T>(),
            list.len(),
            list.join(", ")
        ))
    }

    pub fn blank<T: Layout>(&self, _example: T) -> Symbol<T> {
        self.declare("{}")
    }

    /// A copy, which later assignments leave alone.
    pub fn read<T: Layout>(&self, place: Symbol<T>) -> Symbol<T> {
        self.declare(place)
    }

    pub fn assign<T: Layout>(&self, value: Symbol<T>, place: Symbol<T>) -> Symbol<()> {
        match place.part {
            _ if size_of::<T>() == 0 => {}
            None => self.emit(format_args!("{place} = {value};")),
            Some((at, more)) => self.emit(format_args!(
                "set_part<{at}>(v{}, {}, {value});",
                place.variable,
                variable_or_zero(more)
            )),
        }
        self.blank(())
    }

    pub fn array<T: Element, const N: usize>(&self, values: [Symbol<T>; N]) -> Symbol<[T; N]> {
        let array: Symbol<[T; N]> = self.declare("{}");
        for (index, value) in values.into_iter().enumerate() {
            self.assign(value, array.offset(index * size_of::<T>()));
        }
        array
    }

    pub fn len<T: Element, const N: usize>(&self, _: Symbol<[T; N]>) -> Symbol<usize> {
        self.constant(N)
    }

    pub fn at<T: Element, const N: usize>(
        &self,
        index: Symbol<usize>,
        array: Symbol<[T; N]>,
    ) -> Symbol<T> {
        let (at, more) = array.part.unwrap_or_default();
        let (outer, last, size) = (variable_or_zero(more), N - 1, size_of::<T>());
        let more: Symbol<u32> =
            self.declare(format_args!("{outer} + u32(smaller<u64>({index}, {last})) * {size}"));
        Symbol { variable: array.variable, part: Some((at, Some(more.variable))), ty: PhantomData }
    }

    pub fn cast<To: Number, From: Scalar>(&self, value: Symbol<From>) -> Symbol<To> {
        self.declare(format_args!("math::cast<{}>({value})", type_name::<To>()))
    }

    fn same_bits<To: Element, From: Element>(&self, value: Symbol<From>) -> Symbol<To> {
        self.declare(format_args!("copy_bits<{}>({value})", type_name::<To>()))
    }

    pub fn to_bits<T: Float>(&self, value: Symbol<T>) -> Symbol<T::Unsigned> {
        self.same_bits(value)
    }

    pub fn from_bits<T: Float>(&self, bits: Symbol<T::Unsigned>) -> Symbol<T> {
        self.same_bits(bits)
    }

    pub fn shift_left<T: Integer, Count: Integer>(
        &self,
        value: Symbol<T>,
        count: Symbol<Count>,
    ) -> Symbol<T> {
        self.shl(value, self.cast(count))
    }

    pub fn shift_right<T: Integer, Count: Integer>(
        &self,
        value: Symbol<T>,
        count: Symbol<Count>,
    ) -> Symbol<T> {
        self.shr(value, self.cast(count))
    }

    pub fn call<A: Arguments, F: Function<A>>(
        &self,
        callee: &Named<F, A>,
        arguments: A::Symbols,
    ) -> Symbol<F::Output> {
        self.declare(format_args!("{}::call(args, {})", callee.name, A::list(arguments)))
    }

    pub fn branch<T: Layout>(
        &self,
        condition: Symbol<bool>,
        yes: impl FnOnce() -> Symbol<T>,
        no: impl FnOnce() -> Symbol<T>,
    ) -> Symbol<T> {
        let result: Symbol<T> = self.declare("{}");
        self.emit(format_args!("if ({condition}) {{"));
        self.assign(yes(), result);
        self.emit(format_args!("}} else {{"));
        self.assign(no(), result);
        self.emit(format_args!("}}"));
        result
    }

    /// The counter advances before the body, so that `continue` needs nothing, and never wraps.
    pub fn repeat<T: Integer>(
        &self,
        start: Symbol<T>,
        end: Symbol<T>,
        is_closed: bool,
        is_reversed: bool,
        body: impl FnOnce(Symbol<T>) -> Symbol<()>,
    ) -> Symbol<()> {
        let one = self.cast(self.constant(1u8));
        let (more, last) = if is_closed {
            (self.le(start, end), end)
        } else {
            (self.lt(start, end), self.sub(end, one))
        };
        let (first, last, step) =
            if is_reversed { (last, start, self.neg(one)) } else { (start, last, one) };
        let next = self.read(first);
        self.emit(format_args!("while ({more}) {{"));
        let current = self.read(next);
        self.assign(self.ne(current, last), more);
        self.assign(self.add(current, step), next);
        body(current);
        self.emit(format_args!("}}"));
        self.blank(())
    }

    pub fn jump<T: Layout>(&self, keyword: &'static str) -> Symbol<T> {
        self.emit(format_args!("{};", if keyword == "break" { "break" } else { "continue" }));
        self.declare("{}")
    }

    pub fn finish<T: Layout>(&self, value: Symbol<R>) -> Symbol<T> {
        self.emit(format_args!("return {value};"));
        self.declare("{}")
    }
}
