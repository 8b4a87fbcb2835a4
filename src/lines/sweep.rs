//! Scans and differences of each line.

use super::{Division, Lines};
use crate::call::Start;
use crate::cpu::sweep::{Differencing, Scanning};
use crate::lazy::Mirrored;
use crate::ops::{Associative, Operator};
use crate::source::{Sink, Source};
use crate::{Element, InputOrInPlace, Output, Result, reversed};

/// Each of these fails, before it writes, if the division does not fit the input, the lengths
/// differ, or a buffer is on another device.
#[allow(clippy::missing_errors_doc)]
impl<D: Division> Lines<'_, D> {
    /// [`Queue::inclusive_scan`](crate::Queue::inclusive_scan) of each line.
    pub fn inclusive_scan<T: Element>(
        &self,
        input: impl InputOrInPlace<T>,
        mut output: impl Output<Item = T>,
        op: impl Associative<T>,
    ) -> Result<()> {
        self.scan(input.into_source(), output.as_sink(), Start::Inclusive(None), op)
    }

    /// [`Queue::inclusive_scan_from`](crate::Queue::inclusive_scan_from) of each line.
    pub fn inclusive_scan_from<T: Element>(
        &self,
        input: impl InputOrInPlace<T>,
        mut output: impl Output<Item = T>,
        init: T,
        op: impl Associative<T>,
    ) -> Result<()> {
        self.scan(input.into_source(), output.as_sink(), Start::Inclusive(Some(init)), op)
    }

    /// [`Queue::exclusive_scan`](crate::Queue::exclusive_scan) of each line.
    pub fn exclusive_scan<T: Element>(
        &self,
        input: impl InputOrInPlace<T>,
        mut output: impl Output<Item = T>,
        init: T,
        op: impl Associative<T>,
    ) -> Result<()> {
        self.scan(input.into_source(), output.as_sink(), Start::Exclusive(init), op)
    }

    /// [`Queue::adjacent_difference`](crate::Queue::adjacent_difference) of each line.
    pub fn adjacent_difference<T: Element>(
        &self,
        input: impl InputOrInPlace<T>,
        mut output: impl Output<Item = T>,
        op: impl Operator<T>,
    ) -> Result<()> {
        self.division.sweep::<T, false>(
            self.queue,
            input.into_source(),
            output.as_sink(),
            Differencing(op),
        )
    }

    /// [`Queue::adjacent_difference_right`](crate::Queue::adjacent_difference_right) of each line.
    pub fn adjacent_difference_right<T: Element>(
        &self,
        input: impl InputOrInPlace<T>,
        mut output: impl Output<Item = T>,
        op: impl Operator<T>,
    ) -> Result<()> {
        self.division.sweep::<T, true>(
            self.queue,
            Mirrored(input.into_source()),
            reversed(output.as_sink()),
            Differencing(op),
        )
    }

    fn scan<T: Element>(
        &self,
        source: impl Source<Value = T>,
        sink: impl Sink<Value = T>,
        start: Start<T>,
        op: impl Associative<T>,
    ) -> Result<()> {
        #[cfg(feature = "half")]
        if const { crate::widening::is_half::<T>() } && op.is_sum() {
            let (source, sink, start) = crate::widening::widened(source, sink, start);
            return self.division.sweep::<f32, false>(
                self.queue,
                source,
                sink,
                Scanning { start, op: crate::ops::Sum },
            );
        }
        self.division.sweep::<T, false>(self.queue, source, sink, Scanning { start, op })
    }
}
