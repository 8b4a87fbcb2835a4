//! The handle that all calls go through. The algorithms add their methods in their own files.

use crate::cpu::Level;
use crate::device::Gpu;
use crate::device_name::DeviceName;
use crate::{Device, Result};
use std::fmt;
use std::sync::{Arc, OnceLock};

const DEVICE_SETTING: &str = "SCANFOLD_DEVICE";

/// Runs calls on one device, in order. Clones and threads may share it.
///
/// A call on [`Buffer`](crate::Buffer)s returns at once, unless it returns a value. A call on host
/// slices returns when it is done. CPU work uses the caller's rayon pool, if it is large enough.
#[derive(Clone)]
pub struct Queue {
    /// An automatic queue chooses at first need, so that work on slices starts no GPU context.
    device: Arc<OnceLock<Arc<Device>>>,
    pub(crate) level: Level,
    /// Whether host slices go to the device, however much faster the CPU would be.
    pub(crate) sends_slices: bool,
    pub(crate) is_strict: bool,
}

impl Queue {
    /// The best GPU that works, or else the CPU. Host slices are processed on the CPU, which is
    /// faster than moving them.
    ///
    /// If `SCANFOLD_DEVICE` is set, this is [`Queue::open`] with its value.
    ///
    /// # Errors
    /// Only if `SCANFOLD_DEVICE` names a device that does not work.
    pub fn auto() -> Result<Self> {
        let name = std::env::var_os(DEVICE_SETTING).unwrap_or_default();
        let name = name.to_string_lossy();
        Self::open(if name.trim().is_empty() { "auto" } else { &name })
    }

    /// The CPU, with its widest vectors.
    pub fn cpu() -> Self {
        let level = Level::best();
        Self::new(Some(Device::cpu(level)), level)
    }

    /// Demands a device: `cpu`, `cuda`, `hip`, `sycl`, or a vendor's library, `cub` or `rocprim`.
    /// Host slices are sent to it.
    ///
    /// A number picks one of several devices (`cuda:1`), and `cpu:avx512`, `cpu:avx2`, `cpu:neon`
    /// or `cpu:portable` an instruction set. SYCL also takes a sub-group width and a scan that
    /// never waits: `sycl:0,width=16,two-pass`. With `discrete`, a device that shares the host's
    /// memory still gets copies of slices. `auto` chooses as [`Queue::auto`] does. Case and spaces do
    /// not matter.
    ///
    /// # Errors
    /// The name is not understood, or the device does not work. There is no fallback.
    pub fn open(name: &str) -> Result<Self> {
        Ok(match DeviceName::parse(name)? {
            DeviceName::Auto => Self::new(None, Level::best()),
            DeviceName::Cpu(level) => Self::new(Some(Device::cpu(level)), level),
            DeviceName::Gpu(name) => Self::new(Some(Device::open(name)?), Level::best()),
        })
    }

    pub(crate) fn new(device: Option<Device>, level: Level) -> Self {
        let sends_slices = device.as_ref().is_some_and(|device| device.gpu.is_some());
        let device = device.map_or_else(OnceLock::new, |device| Arc::new(device).into());
        Self { device: Arc::new(device), level, sends_slices, is_strict: false }
    }

    /// A queue on the same device that never falls back to the CPU: host slices go to the device,
    /// and a call that it cannot take is an error.
    #[must_use]
    pub fn strict(&self) -> Self {
        Self { sends_slices: self.device().gpu.is_some(), is_strict: true, ..self.clone() }
    }

    /// The same queue, for work on host slices that is only worth doing where they are.
    pub(crate) fn leaving_slices(&self) -> Self {
        Self { sends_slices: false, ..self.clone() }
    }

    /// The same queue, for a call that has a buffer besides its listed arrays.
    pub(crate) fn beside_buffers(&self) -> Self {
        Self { sends_slices: true, ..self.clone() }
    }

    /// The queue's device. On an automatic queue, the first call chooses it.
    pub fn device(&self) -> &Device {
        self.shared_device()
    }

    pub(crate) fn shared_device(&self) -> &Arc<Device> {
        self.device.get_or_init(|| Arc::new(Device::best(self.level)))
    }

    /// Waits for all earlier calls.
    ///
    /// # Errors
    /// The device failed during one of them, or a graph is capturing them.
    pub fn synchronize(&self) -> Result<()> {
        let gpu = self.device.get().and_then(|device| device.gpu.as_ref());
        gpu.map_or(Ok(()), Gpu::synchronize)
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let device = self.device.get().map_or("auto", |device| device.id());
        f.debug_struct("Queue").field("device", &device).field("strict", &self.is_strict).finish()
    }
}
