//! A call as a device sees it: the name of its kernel, the functions that the name refers to, and
//! the values that travel as arguments.

use super::bindings::*;
use crate::call::Builtin;
use crate::element::{Kind, Layout, write_bytes};
use crate::{Element, ops::Operator};
use std::fmt::Write;

const _: () = assert!(SF_TOTAL_WORDS == 40 && SF_CAPTURED_WORDS == 64, "the refusals name these");

/// Every call describes itself to one of these for its arguments. Only the first call of its type
/// writes any text, so later ones allocate nothing.
#[derive(Default)]
pub struct Program {
    pub args: sf_args,
    pub output_is_reversed: bool,
    /// Whether what is being described is read from its end.
    pub is_mirrored: bool,
    pub uses_f64: bool,
    /// Whether the device lets a block wait for one that has started.
    pub blocks_may_wait: bool,
    /// The choices that the kernel's name depends on, besides types.
    pub(super) variant: u64,
    pub(super) element_bytes: usize,
    /// `None` unless text is wanted.
    pub(super) definitions: Option<String>,
    pub(super) refusal: Option<&'static str>,
    arrays: usize,
    has_output: bool,
    captured_bytes: usize,
    functions: usize,
}

pub fn type_name<T: Layout>() -> String {
    T::KIND.map_or_else(|| format!("Record<{}>", size_of::<T>()), |kind| kind.to_string())
}

pub fn uses_f64<T: Layout>() -> bool {
    let mut found = false;
    T::visit_scalars(0, &mut |_, kind| found |= kind == Kind::F64);
    found
}

impl Program {
    #[inline]
    pub(super) fn new(blocks_may_wait: bool) -> Self {
        Self { blocks_may_wait, ..Self::default() }
    }

    pub(super) fn with_text(self) -> Self {
        Self { definitions: Some(String::new()), ..self }
    }

    /// The text that `write` gives, if text is wanted.
    #[inline]
    pub fn name(&mut self, write: impl FnOnce(&mut Self) -> String) -> String {
        if self.definitions.is_some() { write(self) } else { String::new() }
    }

    /// Defines a function from its result type, parameters and body, and returns its name.
    #[inline]
    pub fn define(&mut self, write: impl FnOnce(&mut Self) -> (String, String, String)) -> String {
        self.name(|program| {
            let parts = write(program);
            program.add_function(parts)
        })
    }

    fn add_function(&mut self, (result, parameters, body): (String, String, String)) -> String {
        self.functions += 1;
        let name = format!("Function{}", self.functions);
        _ = write!(
            self.definitions.get_or_insert_default(),
            "struct {name} {{\nstatic SF_DEVICE {result} call(const sf_args& args, {parameters}) {{\n{body}}}\n}};\n"
        );
        name
    }

    /// Notes a choice that changes the kernel.
    #[inline]
    pub fn varies(&mut self, choice: bool) -> bool {
        self.variant = self.variant << 1 | u64::from(choice);
        choice
    }

    pub fn refuse(&mut self, reason: &'static str) -> String {
        self.refusal.get_or_insert(reason);
        String::new()
    }

    pub fn type_name<T: Layout>(&mut self) -> String {
        self.uses_f64 |= uses_f64::<T>();
        self.check_size::<T>();
        type_name::<T>()
    }

    fn check_size<T>(&mut self) {
        if size_of::<T>() > size_of_val(&self.args.init) {
            self.refuse("an element, with what the call adds to it, is over 160 bytes");
        }
    }

    /// Notes the type that the kernel combines.
    #[inline]
    pub fn admit<T: Layout>(&mut self) {
        self.element_bytes = size_of::<T>();
        self.check_size::<T>();
    }

    #[inline]
    pub fn next_slot(&mut self) -> usize {
        self.arrays += 1;
        self.arrays - 1
    }

    #[inline]
    pub fn array<T: Layout>(&mut self) -> String {
        let slot = self.next_slot();
        self.name(|program| format!("Array<{}, {slot}>", program.type_name::<T>()))
    }

    #[inline]
    pub fn output(&mut self) -> String {
        let is_second = std::mem::replace(&mut self.has_output, true);
        self.name(|_| if is_second { "StoreSecond" } else { "Store" }.to_owned())
    }

    /// Returns the value's offset among the captured bytes.
    #[inline]
    pub fn capture<T: Layout>(&mut self, value: &T) -> usize {
        let at = self.captured_bytes;
        self.captured_bytes += size_of::<T>().next_multiple_of(4);
        match bytemuck::cast_slice_mut(&mut self.args.captured).get_mut(at..self.captured_bytes) {
            Some(bytes) => write_bytes(value, bytes),
            None => _ = self.refuse("the call captures more than 256 bytes"),
        }
        at
    }

    /// The type in cpp/kernels/operators.hpp of any operator.
    #[inline]
    pub fn custom<T: Element>(&mut self, operator: &impl Operator<T>) -> String {
        let function = operator.describe_operator(self);
        self.name(|program| format!("Custom<{function}, {}>", program.type_name::<T>()))
    }

    /// The same for a built-in one, and the input for it. Arrays are read as the kernel's scalars,
    /// which signed integers, and floats that are only compared, share with unsigned ones.
    #[inline]
    pub fn builtin(&mut self, builtin: Builtin, input: String, is_plain: bool) -> (String, String) {
        (self.args.key, self.args.operation) = (builtin.key, builtin.operation);
        let scalar = ["u8", "u16", "u32", "u64", "f32", "f64"][builtin.scalar as usize];
        let operation =
            ["Add", "Subtract", "Multiply", "Least", "And", "Xor"][builtin.operation as usize];
        if is_plain {
            self.uses_f64 = builtin.scalar == SF_F64;
        }
        let operator = self.name(|_| format!("{operation}<{scalar}>"));
        (operator, if is_plain { self.name(|_| format!("Array<{scalar}, 0>")) } else { input })
    }
}
