//! Results that go to two arrays.

use crate::Result;
use crate::gpu::Program;
use crate::placement::Operands;
use crate::source::{Cursor, Sink};

/// Gives each result to both.
pub struct Both<A, B>(pub A, pub B);

impl<A: Sink, B: Sink<Value = A::Value>> Sink for Both<A, B> {
    type Value = A::Value;

    fn list_outputs<'a>(&'a self, operands: &mut Operands<'a>) -> Result<()> {
        self.0.list_outputs(operands)?;
        self.1.list_outputs(operands)
    }

    #[inline(always)]
    unsafe fn put(&self, arrays: &[*mut u8], cursor: Cursor, value: A::Value) {
        // SAFETY: passed on to the caller. Each side has one array.
        unsafe {
            self.0.put(arrays, cursor, value);
            self.1.put(&arrays[1..], cursor, value);
        }
    }

    fn describe_output(&self, program: &mut Program) -> String {
        let (first, second) = (self.0.describe_output(program), self.1.describe_output(program));
        program.name(|_| format!("Both<{first}, {second}>"))
    }
}
