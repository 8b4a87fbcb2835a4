//! Devices, and choosing one.

use crate::cpu::Level;
use crate::device_name::GpuName;
use crate::gpu::{Adopted, Context, Description, Fault, Runtime, VendorUse};
use crate::report::record_refusal;
use crate::target::BUILD;
use crate::{Error, Result};
use scanfold_probe::Backend;
use std::fmt;
use std::sync::Arc;

/// Where a queue's buffers live and its calls run. It displays as its id and model.
#[derive(Clone)]
pub struct Device {
    id: String,
    backend: &'static str,
    model: String,
    pub(crate) gpu: Option<Gpu>,
}

#[derive(Clone)]
pub struct Gpu {
    pub context: Arc<Context>,
    pub vendor: VendorUse,
    pub fault: Arc<Fault>,
}

impl Gpu {
    pub fn synchronize(&self) -> Result<()> {
        self.context.stream().synchronize().and_then(|()| self.fault.take())
    }
}

impl Device {
    /// A name that [`Queue::open`](crate::Queue::open) takes, such as `cuda:0` or `cpu:avx2`.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// `cpu`, `cuda`, `hip` or `sycl`.
    pub fn backend(&self) -> &'static str {
        self.backend
    }

    /// What the hardware calls itself.
    pub fn model(&self) -> &str {
        &self.model
    }

    /// Whether it is a GPU. SYCL's CPU device is not, though it runs the GPU kernels.
    pub fn is_gpu(&self) -> bool {
        self.gpu.as_ref().is_some_and(|gpu| gpu.context.device().is_gpu())
    }

    pub(crate) fn cpu(level: Level) -> Self {
        Self {
            id: format!("cpu:{}", level.name()),
            backend: "cpu",
            model: std::env::consts::ARCH.to_owned(),
            gpu: None,
        }
    }

    /// The first device that works: of the forced backends, then of the detected ones, then the CPU.
    pub(crate) fn best(level: Level) -> Self {
        let toolchain = |backend: Backend| &BUILD.toolchains[backend as usize];
        let mut backends: Vec<Backend> =
            Backend::ALL.into_iter().filter(|backend| toolchain(*backend).built).collect();
        backends.sort_by_key(|backend| !toolchain(*backend).required);
        let opened = backends.into_iter().find_map(|backend| {
            let is_forced = toolchain(backend).required;
            let opened =
                Self::open_own(GpuName::any(backend), |device| is_forced || device.is_gpu());
            let level = if is_forced { log::Level::Warn } else { log::Level::Info };
            opened.inspect_err(|error| log::log!(level, "{error}; trying the next device")).ok()
        });
        opened.unwrap_or_else(|| Self::cpu(level))
    }

    pub(crate) fn open(name: GpuName) -> Result<Self> {
        Self::open_own(name, |_| true)
    }

    fn open_own(name: GpuName, is_wanted: impl Fn(&Description) -> bool) -> Result<Self> {
        // SAFETY: no stream is adopted.
        unsafe { Self::open_first(name, is_wanted, None) }
    }

    /// Tries the devices that `name` allows, the largest GPU first, and records each refusal that is
    /// not of the caller's stream.
    ///
    /// # Safety
    /// As for `Context::open`.
    pub(crate) unsafe fn open_first(
        name: GpuName,
        is_wanted: impl Fn(&Description) -> bool,
        adopted: Option<&Adopted>,
    ) -> Result<Self> {
        let refuse = |name: GpuName, reason: String| {
            if adopted.is_none() {
                record_refusal(name.text(), reason.clone());
            }
            Error::Unavailable { device: name.text(), reason }
        };
        let runtime = Runtime::load(name.backend).map_err(|reason| refuse(name, reason))?;
        if name.vendor && !runtime.has_vendor_library() {
            return Err(refuse(
                name,
                "its adapter was not built; enable the feature of that name".to_owned(),
            ));
        }
        let mut devices = runtime.devices().map_err(|reason| refuse(name, reason))?;
        let count = devices.len();
        devices.retain(|device| {
            name.index.is_none_or(|index| index == device.index) && is_wanted(device)
        });
        devices.sort_by_key(|device| std::cmp::Reverse((device.is_gpu(), device.units)));

        let mut first_error: Option<Error> = None;
        for device in devices {
            let name = GpuName { index: Some(device.index), ..name };
            // SAFETY: passed on to the caller.
            match unsafe { Context::open(runtime, &device, name.options, adopted) } {
                Ok(context) => return Ok(Self::on(context, name)),
                Err(reason) => _ = first_error.get_or_insert(refuse(name, reason)),
            }
        }
        Err(first_error.unwrap_or_else(|| match name.index {
            Some(_) => refuse(name, format!("the runtime has {count} device(s), numbered from 0")),
            None => refuse(name, "none of its devices is a GPU".to_owned()),
        }))
    }

    fn on(context: Arc<Context>, name: GpuName) -> Self {
        let vendor = match name.backend {
            _ if name.vendor => VendorUse::Always,
            // The native kernels have never been tuned on AMD hardware, and rocPRIM has.
            Backend::Hip if context.stream().runtime.has_vendor_library() => VendorUse::IfExact,
            _ => VendorUse::Never,
        };
        let model = format!("{}, {}", context.device().name, context.device().architecture);
        Self {
            id: name.text(),
            backend: name.backend.name(),
            model,
            gpu: Some(Gpu { context, vendor, fault: Arc::default() }),
        }
    }

    /// Whether a buffer on one can be used by a queue on the other.
    pub(crate) fn shares_memory_with(&self, other: &Self) -> bool {
        match (&self.gpu, &other.gpu) {
            (Some(own), Some(other)) => {
                own.context.stream().shares_memory_with(other.context.stream())
            }
            (own, other) => own.is_none() && other.is_none(),
        }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{} ({})", self.id, self.model))
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
