//! What was found, built, refused and sent to the CPU. Cargo hides a dependency's build warnings,
//! so this is where users look.

use crate::cpu::Level;
use crate::device_name::GpuName;
use crate::gpu::Runtime;
use crate::target::{BUILD, Build};
use crate::{Device, Error};
use scanfold_probe::Backend;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Mutex;

static REFUSALS: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());
static FALLBACKS: Mutex<BTreeSet<(String, &'static str)>> = Mutex::new(BTreeSet::new());

/// The state of the build and of this machine's devices. It displays as text for a bug report.
#[derive(Debug)]
#[non_exhaustive]
pub struct Report {
    /// The toolchains that were found or refused.
    pub build: &'static Build,
    /// The devices of the built backends, and any that this process has failed to open.
    pub devices: Vec<DeviceStatus>,
    /// Each device that has sent a call to the CPU, and why.
    pub fallbacks: Vec<(String, &'static str)>,
}

/// Whether a device works.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceStatus {
    /// Its name for [`Queue::open`](crate::Queue::open).
    pub id: String,
    /// Its model if it works, or why it was refused.
    pub status: Result<String, String>,
}

/// Reports on the build and on every device, each of which is opened and tested.
///
/// ```
/// println!("{}", scanfold::report());
/// ```
pub fn report() -> Report {
    let built =
        Backend::ALL.into_iter().filter(|backend| BUILD.toolchains[*backend as usize].built);
    let mut devices: Vec<DeviceStatus> =
        built.flat_map(names).map(|name| status(Device::open(name))).collect();
    devices.extend(Level::available().map(|level| status(Ok(Device::cpu(level)))));
    for (id, reason) in REFUSALS.lock().unwrap().iter() {
        if !devices.iter().any(|device| device.id == *id && device.status.is_err()) {
            devices.push(DeviceStatus { id: id.clone(), status: Err(reason.clone()) });
        }
    }
    Report {
        build: &BUILD,
        devices,
        fallbacks: FALLBACKS.lock().unwrap().iter().cloned().collect(),
    }
}

/// Each device, natively and through the vendor's library. With none, the backend itself.
fn names(backend: Backend) -> Vec<GpuName> {
    let Ok((runtime, devices)) =
        Runtime::load(backend).and_then(|runtime| Ok((runtime, runtime.devices()?)))
    else {
        return vec![GpuName::any(backend)];
    };
    let ways =
        || [false, true].into_iter().filter(|vendor| !vendor || runtime.has_vendor_library());
    let named = |index: usize| {
        ways().map(move |vendor| GpuName { vendor, index: Some(index), ..GpuName::any(backend) })
    };
    devices.iter().flat_map(|device| named(device.index)).collect()
}

fn status(opened: Result<Device, Error>) -> DeviceStatus {
    match opened {
        Ok(device) => {
            DeviceStatus { id: device.id().to_owned(), status: Ok(device.model().to_owned()) }
        }
        Err(Error::Unavailable { device, reason }) => {
            DeviceStatus { id: device, status: Err(reason) }
        }
        Err(error) => unreachable!("opening a parsed name only fails as unavailable: {error}"),
    }
}

pub(crate) fn record_refusal(device: String, reason: String) {
    REFUSALS.lock().unwrap().insert(device, reason);
}

pub(crate) fn record_fallback(device: &str, reason: &'static str) {
    let is_new = FALLBACKS.lock().unwrap().insert((device.to_owned(), reason));
    if is_new {
        log::warn!("calls on {device} are running on the CPU: {reason}");
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let build = self.build;
        writeln!(
            f,
            "scanfold {}, rustc {}, {}",
            env!("CARGO_PKG_VERSION"),
            build.rustc,
            build.triple
        )?;
        writeln!(f, "\nToolchains")?;
        for toolchain in &build.toolchains {
            let mut notes = toolchain.notes.lines();
            write!(f, "  {:<14}", toolchain.backend)?;
            match toolchain.compiler.zip(toolchain.version) {
                Some((path, version)) => {
                    writeln!(f, "{version} at {path}, for {}", toolchain.architectures.join(", "))?
                }
                None => writeln!(f, "not built: {}", notes.next().unwrap_or_default())?,
            }
            notes.try_for_each(|line| writeln!(f, "{:16}{line}", ""))?;
        }
        writeln!(f, "\nDevices")?;
        for device in &self.devices {
            match &device.status {
                Ok(model) => writeln!(f, "  {:<13} {model}", device.id)?,
                Err(reason) => writeln!(f, "  {:<13} refused: {reason}", device.id)?,
            }
        }
        if !self.fallbacks.is_empty() {
            writeln!(f, "\nSent to the CPU")?;
        }
        self.fallbacks
            .iter()
            .try_for_each(|(device, reason)| writeln!(f, "  {device:<13} {reason}"))
    }
}
