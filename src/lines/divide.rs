//! What each way of dividing an input provides, and the call that it is given.

use crate::cpu::sweep::Sweep;
use crate::gpu::bindings::SF_HAS_INIT;
use crate::gpu::{Job, Program};
use crate::placement::{Addresses, Operands};
use crate::reduction::Reduction;
use crate::source::{Cursor, Sink, Source};
use crate::{Element, Input, Queue, Result};

/// The result of an empty line, and whether it is also joined to the left of every other.
#[derive(Clone, Copy)]
pub struct Seed<T> {
    pub value: T,
    pub applies: bool,
}

impl<T: Element> Seed<T> {
    pub fn init(value: T) -> Self {
        Self { value, applies: true }
    }

    pub fn for_empty(value: T) -> Self {
        Self { value, applies: false }
    }

    pub fn give_to(self, job: &mut Job) {
        job.set_init(&self.value);
        job.args.flags |= if self.applies { SF_HAS_INIT } else { 0 };
    }
}

/// One reduction of every line.
pub struct Call<'a, I, K: Sink, R> {
    pub queue: &'a Queue,
    pub input: I,
    pub sink: K,
    pub reduction: R,
    pub seed: Seed<K::Value>,
}

impl<I: Input, K: Sink, R: Reduction<I::Item, Total = K::Value>> Call<'_, I, K, R> {
    pub fn operands(&self) -> Result<Operands<'_>> {
        let mut operands = Operands::new(self.queue);
        self.sink.list_outputs(&mut operands)?;
        operands.add_fed(&self.input)?;
        Ok(operands)
    }

    /// The operator, input and output in a kernel's name.
    pub fn describe(&self, program: &mut Program) -> String {
        let input = self.input.describe_input(program);
        let ((op, input), output) =
            (self.reduction.describe(program, input), self.sink.describe_output(program));
        program.name(|_| format!("{op}, {input}, {output}"))
    }

    /// What stores a line's total on the CPU.
    ///
    /// # Safety
    /// `addresses` must be those of the listed arrays, on the host, with outputs of `len` elements.
    /// The function must be called at most once for each line.
    pub unsafe fn putter(
        &self,
        addresses: &Addresses,
        len: usize,
    ) -> impl Fn(usize, Option<K::Value>) + Sync + Copy {
        let (addresses, seed) = (*addresses, self.seed);
        move |line, total| {
            assert!(line < len);
            let result = match total {
                Some(total) if seed.applies => self.reduction.join(seed.value, total),
                total => total.unwrap_or(seed.value),
            };
            // SAFETY: passed on to the caller.
            unsafe { self.sink.put(&{ addresses }.outputs, Cursor::new(line, len, false), result) }
        }
    }
}

pub trait Divide {
    /// Returns the number of lines.
    fn reduce<I: Input, K: Sink, R: Reduction<I::Item, Total = K::Value>>(
        &self,
        call: Call<'_, I, K, R>,
    ) -> Result<usize>;

    /// With `MIRRORED`, the source and sink are reversed, and the lines must be too.
    fn sweep<T: Element, const MIRRORED: bool>(
        &self,
        queue: &Queue,
        source: impl Source<Value = T>,
        sink: impl Sink<Value = T>,
        sweep: impl Sweep<T>,
    ) -> Result<()>;

    /// At least the length of any line in an input of `len`, and exact if that is over `enough`.
    fn longest(&self, queue: &Queue, len: usize, enough: usize) -> Result<usize>;
}
