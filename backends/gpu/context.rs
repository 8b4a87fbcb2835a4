//! An open device: its stream, kernels and scratch. All queues on a device share one, so their
//! calls are ordered with each other.

use super::bindings::*;
use super::mailbox::Mailbox;
use super::memory::{Memory, Pool};
use super::runtime::{Description, Runtime};
use super::stream::Stream;
use super::tuning::SMALLEST_TILE_BYTES;
use crate::call::Builtin;
use crate::{Error, Result};
use std::ffi::c_void;
use std::sync::{Arc, Mutex, MutexGuard, Weak};

/// Choices that are otherwise made from what the device reports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub width: Option<u32>,
    pub two_pass: bool,
}

/// One call's operands, on the device. A reduce has no output.
#[derive(Clone, Copy)]
pub struct Job {
    pub builtin: Builtin,
    pub input: *const c_void,
    pub output: *mut c_void,
    pub len: usize,
}

impl Job {
    pub(super) fn bytes(&self) -> u64 {
        (self.len * self.builtin.element_bytes()) as u64
    }

    pub(super) fn id(&self, algorithm: sf_algorithm) -> sf_kernel_id {
        sf_kernel_id { algorithm, operation: self.builtin.operation, scalar: self.builtin.scalar }
    }

    pub(super) fn args(&self) -> sf_args {
        sf_args {
            input: self.input,
            output: self.output,
            count: self.len as u64,
            key: self.builtin.key,
            ..sf_args::default()
        }
    }
}

pub struct Context {
    pub(super) pool: Arc<Pool>,
    pub(super) width: u32,
    pub(super) two_pass: bool,
    state: Mutex<State>,
    mailboxes: Mutex<Vec<Mailbox>>,
}

/// Held while a call enqueues, so that no other call comes between its launches.
#[derive(Default)]
pub(super) struct State {
    kernels: Vec<(sf_kernel_id, sf_kernel)>,
    /// Only ever holds counters and tagged words.
    pub look_back: Scratch,
    pub scans_since_cleared: u32,
    /// Anything may be left here, after a header of zeros.
    pub work: Scratch,
}

// SAFETY: kernel handles are constant addresses that any thread may launch.
unsafe impl Send for State {}

#[derive(Default)]
pub(super) struct Scratch(Option<Memory>);

impl Scratch {
    /// A header, followed by at least `bytes`. New memory is all zeros.
    pub fn reserve(&mut self, pool: &Arc<Pool>, bytes: usize) -> Result<*mut c_void> {
        let bytes = bytes + SF_HEADER_BYTES as usize;
        match &self.0 {
            Some(memory) if memory.capacity() >= bytes => Ok(memory.address()),
            _ => {
                let memory = pool.allocate(bytes + bytes / 8)?;
                // SAFETY: this is exactly the allocation.
                unsafe { pool.stream.zero(memory.address(), memory.capacity()) }?;
                Ok(self.0.insert(memory).address())
            }
        }
    }
}

impl Context {
    /// Opens the device and tests it, unless it is open already.
    pub fn open(
        runtime: Runtime,
        device: &Description,
        options: Options,
    ) -> Result<Arc<Self>, String> {
        static OPEN: Mutex<Vec<Weak<Context>>> = Mutex::new(Vec::new());

        let width = choose_width(device.widths, options.width)?;
        let two_pass = options.two_pass || !device.has(SF_KEEPS_BLOCKS_RUNNING);
        let key = (runtime.backend, device.index, width, two_pass);
        let mut open = OPEN.lock().unwrap();
        open.retain(|context| context.strong_count() > 0);
        let mut contexts = open.iter().filter_map(Weak::upgrade);
        if let Some(context) = contexts
            .find(|c| (c.stream().runtime.backend, c.device().index, c.width, c.two_pass) == key)
        {
            return Ok(context);
        }

        let pool = Pool::new(Stream::open(runtime, device.clone())?);
        let context = Arc::new(Self {
            pool,
            width,
            two_pass,
            state: Mutex::default(),
            mailboxes: Mutex::default(),
        });
        context.self_test()?;
        open.push(Arc::downgrade(&context));
        Ok(context)
    }

    pub fn stream(&self) -> &Stream {
        &self.pool.stream
    }

    pub fn device(&self) -> &Description {
        &self.stream().device
    }

    pub fn allocate(&self, bytes: usize) -> Result<Memory> {
        self.pool.allocate(bytes)
    }

    /// Why the device cannot run an operator, if it cannot.
    pub fn lacks(&self, builtin: Builtin) -> Option<&'static str> {
        (builtin.scalar == SF_F64 && !self.device().has(SF_HAS_F64))
            .then_some("the device has no f64")
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub(super) fn kernel(&self, state: &mut State, id: sf_kernel_id) -> Result<sf_kernel> {
        if let Some((_, kernel)) = state.kernels.iter().find(|(known, _)| *known == id) {
            return Ok(*kernel);
        }
        let kernel = self.stream().find_kernel(id, self.width)?;
        state.kernels.push((id, kernel));
        Ok(kernel)
    }

    /// Lends a mailbox. One whose call failed is not reused, since a kernel may still write to it.
    pub(super) fn with_mailbox(
        &self,
        call: impl FnOnce(&mut Mailbox) -> Result<u64>,
    ) -> Result<u64> {
        let spare = self.mailboxes.lock().unwrap().pop();
        let mut mailbox = spare.map_or_else(|| Mailbox::new(&self.pool), Ok)?;
        let value = call(&mut mailbox)?;
        self.mailboxes.lock().unwrap().push(mailbox);
        Ok(value)
    }

    /// The largest block: a power of two, with no more warps than a warp has lanes.
    pub(super) fn max_threads(&self, kernel: &sf_kernel) -> u32 {
        let allowed =
            kernel.max_threads.min(self.device().max_threads).min(self.width * self.width);
        1 << allowed.ilog2()
    }

    /// Threads for each block and the number of blocks, for a kernel that works on tiles.
    pub(super) fn tiling(
        &self,
        kernel: &sf_kernel,
        job: &Job,
        blocks_per_unit: u64,
    ) -> Result<(u32, u32)> {
        let tile_bytes = |threads: u32| u64::from(threads * kernel.thread_bytes);
        let tiles = |threads: u32| job.bytes().div_ceil(tile_bytes(threads));
        let wanted = blocks_per_unit * u64::from(self.device().units);
        let mut threads = self.max_threads(kernel);
        while threads > self.width
            && tile_bytes(threads) > SMALLEST_TILE_BYTES
            && tiles(threads) < wanted
        {
            threads /= 2;
        }
        // This also keeps a launch under HIP's limit of 2^32 threads.
        let limit = (1u64 << SF_TILE_BITS) - 1;
        if tiles(threads) > limit {
            let limit = limit * tile_bytes(threads) / job.builtin.element_bytes() as u64;
            return Err(Error::TooLong { len: job.len, limit });
        }
        Ok((threads, tiles(threads) as u32))
    }
}

/// `widths` is a sum of powers of two.
fn choose_width(widths: u32, wanted: Option<u32>) -> Result<u32, String> {
    let usable: Vec<u32> =
        [32, 16, 64, 8].into_iter().filter(|width| widths & width != 0).collect();
    usable.iter().copied().find(|width| wanted.is_none_or(|wanted| wanted == *width)).ok_or_else(|| {
        format!("the warp widths that both the device and this build have are {usable:?}; SCANFOLD_SYCL_WIDTHS adds to the build's")
    })
}
