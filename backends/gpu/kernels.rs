//! Finds the kernel for a call: among those compiled with the crate, or by compiling it now.

use super::bindings::*;
use super::context::Context;
use super::program::Program;
use super::source_text::source_text;
use crate::element::{Layout, write_bytes};
use crate::{Error, Result};
use scanfold_probe::Backend;
use std::any::TypeId;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

/// A kernel, or why the device cannot have it.
type Found = Result<sf_kernel, &'static str>;

#[derive(Default)]
pub struct Kernels {
    by_type: Mutex<BTreeMap<(TypeId, u64), Found>>,
    /// Calls of different types can have one kernel. Its lock is held while it compiles.
    by_source: Mutex<BTreeMap<String, Arc<Mutex<Option<Found>>>>>,
}

// SAFETY: kernel handles are constant addresses that any thread may launch.
unsafe impl Send for Kernels {}
// SAFETY: as above.
unsafe impl Sync for Kernels {}

/// One call, ready to be planned.
#[derive(Clone)]
pub struct Job {
    pub kernel: sf_kernel,
    pub args: sf_args,
    pub element_bytes: usize,
}

impl Job {
    pub fn set_init<T: Layout>(&mut self, init: &T) {
        write_bytes(init, bytemuck::cast_slice_mut(&mut self.args.init));
    }
}

/// Refusals are static text. There is at most one for each kernel in the program.
fn intern(reason: String) -> &'static str {
    static KNOWN: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut known = KNOWN.lock().unwrap();
    let text = known.get(reason.as_str()).copied().unwrap_or_else(|| reason.leak());
    known.insert(text);
    text
}

impl Context {
    /// The inner error is why this device cannot take the call. `key` stands for the kernel's name.
    pub fn job(
        &self,
        key: TypeId,
        describe: &dyn Fn(&mut Program) -> String,
    ) -> Result<Result<Job, &'static str>> {
        let mut program = Program::new(self.blocks_may_wait());
        describe(&mut program);
        let key = (key, program.variant);
        let known = self.kernels.by_type.lock().unwrap().get(&key).copied();
        let found = known.map_or_else(|| self.find(key, describe), Ok)?;
        Ok(found.map(|kernel| Job {
            kernel,
            args: program.args,
            element_bytes: program.element_bytes,
        }))
    }

    pub fn blocks_may_wait(&self) -> bool {
        !self.two_pass
    }

    #[cold]
    fn find(&self, key: (TypeId, u64), describe: &dyn Fn(&mut Program) -> String) -> Result<Found> {
        let mut program = Program::new(self.blocks_may_wait()).with_text();
        let name = describe(&mut program);
        if program.uses_f64 && !self.device().has(SF_HAS_F64) {
            program.refuse("the device has no f64");
        }
        let found = match program.refusal {
            Some(reason) => Err(reason),
            None => match self.stream().find_kernel(&name, self.width)? {
                Some(kernel) => Ok(kernel),
                None => self.generated(&name, &program.definitions.unwrap_or_default())?,
            },
        };
        self.kernels.by_type.lock().unwrap().insert(key, found);
        Ok(found)
    }

    fn generated(&self, name: &str, definitions: &str) -> Result<Found> {
        let key = format!("{definitions}{name}");
        let slot = Arc::clone(self.kernels.by_source.lock().unwrap().entry(key).or_default());
        let mut slot = slot.lock().unwrap();
        if let Some(found) = *slot {
            return Ok(found);
        }
        log::debug!("preparing a kernel for {}: {name}", self.stream().name());
        let found = self.load(source_text(name, definitions, self.width))?;
        Ok(*slot.insert(
            found.map_err(|reason| intern(format!("its kernel cannot be compiled: {reason}"))),
        ))
    }

    fn load(&self, source: String) -> Result<Result<sf_kernel, String>> {
        let runtime = self.stream().runtime;
        let image = match runtime.backend {
            #[cfg(any(scanfold_cuda, scanfold_hip))]
            Backend::Cuda | Backend::Hip => {
                match super::compiler::machine_code(runtime, &self.device().architecture, &source) {
                    Ok(image) => image,
                    Err(reason) => return Ok(Err(reason)),
                }
            }
            _ => (source + "\0").into_bytes(),
        };
        // SAFETY: the image was made from generated.inc, in the form that this backend takes.
        let (mut run, describe) = match unsafe { self.stream().load_module(&image) } {
            // SYCL compiles as it loads.
            Err(Error::Device { message, .. }) if runtime.backend == Backend::Sycl => {
                return Ok(Err(message));
            }
            loaded => loaded?,
        };
        // The call's own stream may be busy, or captured.
        let stream = self.stream().open_beside()?;
        let letter = self.lend_mailbox(|mailbox| {
            let output = mailbox.prepare(size_of::<sf_shape>());
            let args = sf_args { output, flags: SF_PASS_DESCRIBE, ..sf_args::default() };
            // SAFETY: the kernel writes one shape at most.
            unsafe { stream.launch(&describe, 1, self.width, &args) }?;
            mailbox.receive_plain(&stream)
        })?;
        // SAFETY: a letter is longer than a shape, which is integers alone.
        run.shape = unsafe { letter.as_ptr().cast::<sf_shape>().read_unaligned() };
        Ok(match run.shape.max_threads {
            0 => Err(format!("the device's compiler did not give it {} lanes", self.width)),
            _ => Ok(run),
        })
    }
}
