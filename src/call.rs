//! How the facade describes a call to the backends.

use crate::gpu::bindings::*;

pub use crate::gpu::bindings::sf_key as Key;

pub const ROW_BYTES: usize = SF_ROW_BYTES as usize;
pub const PAGE_BYTES: usize = SF_PAGE_BYTES as usize;

/// The kind of a scan, and its init.
#[derive(Clone, Copy)]
pub enum Start<T> {
    Inclusive(Option<T>),
    Exclusive(T),
}

impl<T: Copy> Start<T> {
    /// An exclusive scan needs an init.
    #[inline(always)]
    pub fn new(is_exclusive: bool, init: Option<T>) -> Self {
        init.filter(|_| is_exclusive).map_or(Self::Inclusive(init), Self::Exclusive)
    }

    #[inline(always)]
    pub fn init(self) -> Option<T> {
        match self {
            Self::Inclusive(init) => init,
            Self::Exclusive(init) => Some(init),
        }
    }

    #[inline(always)]
    pub fn is_exclusive(self) -> bool {
        matches!(self, Self::Exclusive(_))
    }

    #[inline(always)]
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Start<U> {
        match self {
            Self::Inclusive(init) => Start::Inclusive(init.map(convert)),
            Self::Exclusive(init) => Start::Exclusive(convert(init)),
        }
    }
}

/// Which neighbour a difference takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Left,
    Right,
}

/// A built-in operator on one element type, as the kernels know it.
#[derive(Clone, Copy)]
pub struct Builtin {
    pub operation: sf_operation,
    pub scalar: sf_scalar,
    pub key: Key,
    /// The bits of the element that changes nothing.
    pub identity: u64,
}

impl Builtin {
    /// An `op!` that spells a subtraction can be given to a scan, which has no kernel for it.
    pub fn is_associative(&self) -> bool {
        self.operation != SF_SUBTRACT
    }
}

/// An array around one axis: `blocks` of `len` rows of `width`. A line is one column of one block.
#[derive(Clone, Copy)]
pub struct Grid {
    pub blocks: usize,
    pub len: usize,
    pub width: usize,
}
