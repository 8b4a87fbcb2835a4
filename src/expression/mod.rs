//! What `op!` expands to. Nothing here is public API.
//!
//! A body is expanded twice, into calls with the same names and signatures. [`InOperator`]'s
//! compute the result, and [`Tracer`]'s write source for a device.

mod cast;
mod float;
mod functions;
mod integer;
mod operator;
mod tracer;

pub use crate::cpu::kernels::Composite;
pub use crate::element::{Kind, Layout};
pub(crate) use cast::{Primitive, cast};
pub use functions::InOperator;
pub(crate) use functions::{BitwiseMath, FloatMath, IntegerMath, NumberMath};
pub use operator::{Callee, Captured, Op, Unnamed};
pub use tracer::Symbol;
use tracer::Tracer;
