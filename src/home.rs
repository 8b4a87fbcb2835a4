//! Whose memory an array is in.

use crate::device::Gpu;
use crate::{Device, Error, Queue, Result};
use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};

#[derive(Clone, Copy)]
pub enum Home<'a> {
    Host,
    /// Its work is ordered by this device's stream, if it has one.
    Device(&'a Device),
    /// The array's address is an offset into this, until a `Loan` has it.
    #[cfg(feature = "cudarc")]
    Cudarc(&'a dyn crate::interop::cudarc::Lender),
    /// On the host, but not in one piece. The address is an offset into its elements in order.
    #[cfg(feature = "ndarray")]
    Scattered(&'a dyn crate::interop::ndarray::Scattered),
}

// So that no feature takes these from a slice. Another crate's array is left valid by a panic.
impl UnwindSafe for Home<'_> {}
impl RefUnwindSafe for Home<'_> {}

impl<'a> Home<'a> {
    /// Only for this crate's own memory.
    #[inline(always)]
    pub fn gpu(self) -> Option<&'a Gpu> {
        if let Self::Device(device) = self { device.gpu.as_ref() } else { None }
    }

    #[inline(always)]
    pub fn is_on_gpu(self) -> bool {
        #[cfg(feature = "cudarc")]
        if let Self::Cudarc(_) = self {
            return true;
        }
        self.gpu().is_some()
    }

    /// Whether the CPU can use the address as it is.
    #[inline(always)]
    pub fn is_host_memory(self) -> bool {
        matches!(self, Self::Host | Self::Device(Device { gpu: None, .. }))
    }

    /// Whether it is on the host and not in one piece, but is as quick to read in order as any way.
    #[inline(always)]
    pub fn has_gaps(self) -> bool {
        #[cfg(feature = "ndarray")]
        if let Self::Scattered(array) = self {
            return array.is_in_order();
        }
        false
    }

    /// What the address is an offset into, or null.
    pub fn base(self) -> *const () {
        match self {
            Self::Host | Self::Device(_) => std::ptr::null(),
            #[cfg(feature = "cudarc")]
            Self::Cudarc(array) => std::ptr::from_ref(array).cast(),
            #[cfg(feature = "ndarray")]
            Self::Scattered(array) => std::ptr::from_ref(array).cast(),
        }
    }
}

impl fmt::Debug for Home<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Device(device) => f.write_str(device.id()),
            #[cfg(feature = "cudarc")]
            Self::Cudarc(array) => {
                f.write_str(&crate::interop::cudarc::place_of(array.home_stream()))
            }
            _ => f.write_str("the host"),
        }
    }
}

impl Queue {
    #[inline(always)]
    pub(crate) fn check_home(&self, home: Home<'_>) -> Result<()> {
        let is_usable = match home {
            Home::Device(device) => device.shares_memory_with(self.device()),
            #[cfg(feature = "cudarc")]
            Home::Cudarc(array) => {
                crate::interop::cudarc::shared_stream(self.device(), array.home_stream()).is_some()
            }
            _ => true,
        };
        if is_usable { Ok(()) } else { Err(self.wrong_device(home)) }
    }

    #[cold]
    fn wrong_device(&self, home: Home<'_>) -> Error {
        let (mut buffer, queue) = (format!("{home:?}"), self.device().id().to_owned());
        if buffer == queue {
            buffer += " in another context";
        }
        Error::WrongDevice { buffer, queue }
    }
}
