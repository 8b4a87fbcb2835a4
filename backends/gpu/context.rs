//! An open device: its stream, kernels and scratch. Queues on a device share one, except those on a
//! stream of the caller's.

use super::bindings::*;
use super::kernels::{Job, Kernels};
use super::mailbox::Mailbox;
use super::memory::{Memory, PinnedMemory, Pool};
use super::runtime::{Description, Runtime};
use super::scratch::State;
use super::slots::Slot;
use super::stream::{Adopted, Stream};
use super::tuning::SMALLEST_TILE_BYTES;
use crate::{Error, Result};
use std::sync::{Arc, Mutex, MutexGuard, Weak};

/// Choices that are otherwise made from what the device reports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub width: Option<u32>,
    pub two_pass: bool,
    /// Copy host slices to the device even if it could use them where they are.
    pub discrete: bool,
}

pub struct Context {
    pub(super) pool: Arc<Pool>,
    pub(super) width: u32,
    pub(super) two_pass: bool,
    pub shares_host_memory: bool,
    pub(super) kernels: Kernels,
    pub(super) slots: Mutex<Vec<Slot>>,
    /// For calls, and for graphs. A replay takes no lock, and can come between a call's launches.
    states: [Mutex<State>; 2],
    mailboxes: Mutex<Vec<Mailbox>>,
}

impl Context {
    /// Opens the device and tests it, unless it is open already.
    ///
    /// # Safety
    /// An adopted stream must be this runtime's, and stay open as long as the context.
    pub unsafe fn open(
        runtime: Runtime,
        device: &Description,
        options: Options,
        adopted: Option<&Adopted>,
    ) -> Result<Arc<Self>, String> {
        static OPEN: Mutex<Vec<Weak<Context>>> = Mutex::new(Vec::new());

        let width = choose_width(device.widths, options.width)?;
        let two_pass = options.two_pass || !device.has(SF_KEEPS_BLOCKS_RUNNING);
        let shares_host_memory = !options.discrete && device.has(SF_SHARES_HOST_MEMORY);
        let key = (runtime.backend, device.index, width, two_pass, shares_host_memory);
        let key_of = |c: &Self| {
            (
                c.stream().runtime.backend,
                c.device().index,
                c.width,
                c.two_pass,
                c.shares_host_memory,
            )
        };
        let mut open = OPEN.lock().unwrap();
        open.retain(|context| context.strong_count() > 0);
        let mut contexts = open.iter().filter(|_| adopted.is_none()).filter_map(Weak::upgrade);
        if let Some(context) = contexts.find(|context| key_of(context) == key) {
            return Ok(context);
        }

        // SAFETY: the lock is held, and the caller vouches for the stream.
        let pool = Pool::new(unsafe { Stream::open(runtime, device, adopted) }?);
        let (kernels, slots, states, mailboxes) = Default::default();
        let context = Arc::new(Self {
            pool,
            width,
            two_pass,
            shares_host_memory,
            kernels,
            slots,
            states,
            mailboxes,
        });
        if adopted.is_some() {
            // The test waits for the caller's work, which need not hold up other devices.
            drop(open);
            return context.self_test().map(|()| context);
        }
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

    /// For elements that some bits are not. Work in a capture may never run, so there it is cleared now.
    pub fn allocate_valid(&self, bytes: usize) -> Result<Memory> {
        let memory = self.allocate(bytes)?;
        if memory.is_in_graph {
            let stream = self.stream().open_beside()?;
            // SAFETY: a capture gets fresh memory, which no pending work uses.
            unsafe { stream.zero(memory.address(), bytes) }?;
            stream.synchronize()?;
        }
        Ok(memory)
    }

    pub fn pin(&self, bytes: usize) -> Result<PinnedMemory> {
        self.pool.pin(bytes)
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, State> {
        self.states[usize::from(self.pool.is_capturing())].lock().unwrap()
    }

    /// Lends a mailbox to a call that will wait for this stream.
    pub(super) fn with_mailbox<R>(
        &self,
        call: impl FnOnce(&mut Mailbox) -> Result<R>,
    ) -> Result<R> {
        self.stream().refuse_in_capture()?;
        self.lend_mailbox(call)
    }

    /// One whose call failed is not reused, since a kernel may still write to it.
    pub(super) fn lend_mailbox<R>(
        &self,
        call: impl FnOnce(&mut Mailbox) -> Result<R>,
    ) -> Result<R> {
        let spare = self.mailboxes.lock().unwrap().pop();
        let mut mailbox = spare.map_or_else(|| Mailbox::new(&self.pool), Ok)?;
        let value = call(&mut mailbox)?;
        self.mailboxes.lock().unwrap().push(mailbox);
        Ok(value)
    }

    /// The largest block: a power of two, with no more warps than a warp has lanes.
    pub(super) fn max_threads(&self, kernel: &sf_kernel) -> u32 {
        let allowed =
            kernel.shape.max_threads.min(self.device().max_threads).min(self.width * self.width);
        1 << allowed.ilog2()
    }

    /// The kernel's blocks that the device holds at once, if its shape says.
    pub(super) fn wave(&self, kernel: &sf_kernel) -> u64 {
        u64::from(kernel.shape.blocks_per_unit * self.device().units)
    }

    /// Threads for each block and the number of blocks, for a kernel that works on tiles.
    pub(super) fn tiling(&self, job: &Job, blocks_per_unit: u64) -> Result<(u32, u32)> {
        let threads = self.threads_for_tiles(job, job.args.count, blocks_per_unit);
        Ok((
            threads,
            self.tile_count(job, job.args.count, (threads * job.kernel.shape.thread_count).into())?,
        ))
    }

    pub(super) fn threads_for_tiles(&self, job: &Job, count: u64, blocks_per_unit: u64) -> u32 {
        let tile = |threads: u32| u64::from(threads * job.kernel.shape.thread_count);
        let wanted = blocks_per_unit * u64::from(self.device().units);
        let mut threads = self.max_threads(&job.kernel);
        while threads > self.width
            && tile(threads) * job.element_bytes as u64 > SMALLEST_TILE_BYTES
            && count.div_ceil(tile(threads)) < wanted
        {
            threads /= 2;
        }
        threads
    }

    pub(super) fn tile_count(&self, job: &Job, count: u64, tile: u64) -> Result<u32> {
        // This also keeps a launch under HIP's limit of 2^32 threads.
        let limit = (1u64 << SF_TILE_BITS) - 1;
        match count.div_ceil(tile) {
            tiles if tiles <= limit => Ok(tiles as u32),
            _ => Err(Error::TooLong { len: job.args.count as usize, limit: limit * tile }),
        }
    }
}

/// `widths` is a sum of powers of two. Intel's devices have several, and their lanes share a sub-group's
/// registers.
fn choose_width(widths: u32, wanted: Option<u32>) -> Result<u32, String> {
    let usable: Vec<u32> =
        [16, 32, 64, 8].into_iter().filter(|width| widths & width != 0).collect();
    usable.iter().copied().find(|width| wanted.is_none_or(|wanted| wanted == *width)).ok_or_else(|| {
        format!("the warp widths that both the device and this build have are {usable:?}; SCANFOLD_SYCL_WIDTHS adds to the build's")
    })
}

#[cfg(test)]
mod tests {
    use super::choose_width;

    #[test]
    fn sixteen_lanes_come_first_unless_others_are_asked_for() {
        assert_eq!(
            [8 | 16 | 32, 32 | 64, 64].map(|all| choose_width(all, None)),
            [16, 32, 64].map(Ok)
        );
        assert_eq!(choose_width(16 | 64, Some(64)), Ok(64));
        assert!(choose_width(16 | 32, Some(64)).unwrap_err().contains("[16, 32]"));
    }
}
