//! Device names, as people type them.

use crate::cpu::Level;
use crate::gpu::Options;
use crate::{Error, Result};
use scanfold_probe::{Backend, split_list};

#[derive(Clone, Copy, Debug)]
pub enum DeviceName {
    Auto,
    Cpu(Level),
    Gpu(GpuName),
}

#[derive(Clone, Copy, Debug)]
pub struct GpuName {
    pub backend: Backend,
    /// Whether the vendor's library was named.
    pub vendor: bool,
    /// `None` is the best that works.
    pub index: Option<usize>,
    pub options: Options,
}

impl GpuName {
    pub fn any(backend: Backend) -> Self {
        Self { backend, vendor: false, index: None, options: Options::default() }
    }

    /// The shortest name that opens the same device in the same way.
    pub fn text(&self) -> String {
        let family =
            self.backend.vendor_library().filter(|_| self.vendor).unwrap_or(self.backend.name());
        let index = self.index.map(|index| format!(":{index}")).unwrap_or_default();
        let width = self.options.width.map(|width| format!(",width={width}")).unwrap_or_default();
        let discrete = if self.options.discrete { ",discrete" } else { "" };
        format!(
            "{family}{index}{width}{discrete}{}",
            if self.options.two_pass { ",two-pass" } else { "" }
        )
    }
}

impl DeviceName {
    pub fn parse(name: &str) -> Result<Self> {
        let unknown = |reason: String| Error::UnknownDevice { name: name.to_owned(), reason };
        let spaced = name.replace([':', '='], " ");
        let mut words = split_list(&spaced);
        let family = words.next().unwrap_or_default();

        let parsed = if family == "auto" {
            Self::Auto
        } else if family == "cpu" {
            Self::Cpu(words.next().map_or(Ok(Level::best()), |level| parse_level(&level))?)
        } else if let Some((backend, vendor)) = Backend::from_name(&family) {
            let mut gpu = GpuName { vendor, ..GpuName::any(backend) };
            while let Some(word) = words.next() {
                match word.replace('_', "-").as_str() {
                    "two-pass" if backend == Backend::Sycl => gpu.options.two_pass = true,
                    "discrete" => gpu.options.discrete = true,
                    "width" if backend == Backend::Sycl => {
                        let width = words.next().and_then(|width| width.parse().ok());
                        gpu.options.width =
                            Some(width.ok_or_else(|| unknown("width needs a number".to_owned()))?);
                    }
                    index => match index.parse() {
                        Ok(index) if gpu.index.is_none() => gpu.index = Some(index),
                        _ => {
                            return Err(unknown(format!(
                                "{word:?} is not expected; write one device's number, as in {family}:0"
                            )));
                        }
                    },
                }
            }
            Self::Gpu(gpu)
        } else {
            return Err(unknown(
                "it must start with auto, cpu, cuda, hip, sycl, cub or rocprim".to_owned(),
            ));
        };
        words.next().map_or(Ok(parsed), |word| {
            Err(unknown(format!("{word:?} is not expected after {family}")))
        })
    }
}

fn parse_level(word: &str) -> Result<Level> {
    let name = word.replace(['-', '_'], "");
    Level::available().find(|level| name == level.name() || name == "0").ok_or_else(|| {
        let levels: Vec<&str> = Level::available().map(Level::name).collect();
        Error::Unavailable {
            device: format!("cpu:{word}"),
            reason: format!("this CPU has {}", levels.join(", ")),
        }
    })
}
