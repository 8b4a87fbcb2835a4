//! Runs a call on host arrays one window at a time, in a bounded amount of the device's memory. While
//! the kernel has one window, the next is on its way in and the last on its way out.

use crate::Result;
use crate::call::PAGE_BYTES;
use crate::device::Gpu;
use crate::gpu::tuning::{SLOTS, WINDOW_BYTES, WINDOWED_BYTES, WINDOWS};
use crate::gpu::{Memory, Slot};
use crate::placement::ARRAYS;
use crate::untyped::{Role, Untyped, copy_on_host};
use arrayvec::ArrayVec;
use std::ops::Range;

/// What a result depends on besides a carry: its own element, or a neighbour too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Own,
    Left,
    Right,
}

/// An array that crosses the bus.
struct Moved<'a> {
    array: Untyped<'a>,
    /// Where its window is in a slot.
    offset: usize,
    is_read: bool,
    is_written: bool,
    /// Whether the device copies it where it is, and not through the slot's pinned memory.
    is_direct: bool,
}

pub struct Windows<'a> {
    gpu: &'a Gpu,
    len: usize,
    /// A power of two and whole pages, so that each window is a subtree of the float order.
    size: usize,
    reach: Reach,
    moved: ArrayVec<Moved<'a>, ARRAYS>,
    slot_bytes: usize,
}

pub struct Window<'w> {
    windows: &'w Windows<'w>,
    memory: &'w Memory,
    /// With the neighbour, whose own result is not kept.
    pub range: Range<usize>,
}

impl<'a> Windows<'a> {
    /// Takes the host's arrays, each with whether it is an output. `None` if they are too small to gain.
    pub fn plan(
        gpu: &'a Gpu,
        len: usize,
        reach: Reach,
        arrays: impl Iterator<Item = (Untyped<'a>, bool)>,
        reads_output: bool,
    ) -> Option<Self> {
        let mut windows = Self { gpu, len, size: 0, reach, moved: ArrayVec::new(), slot_bytes: 0 };
        for (array, is_written) in arrays.filter(|(array, _)| array.role != Role::Table) {
            let is_read = !is_written || reads_output;
            match windows.moved.iter_mut().find(|moved| moved.is(&array)) {
                Some(moved) => moved.is_written |= is_written,
                None => windows.moved.push(Moved {
                    array,
                    offset: 0,
                    is_read,
                    is_written,
                    is_direct: false,
                }),
            }
        }
        let width: usize = windows.moved.iter().map(|moved| moved.array.element.size).sum();
        let bytes = len.saturating_mul(width);
        if bytes < WINDOWED_BYTES || gpu.context.shares_host_memory {
            return None;
        }
        let window_bytes = (bytes / WINDOWS).clamp(*WINDOW_BYTES.start(), *WINDOW_BYTES.end());
        windows.size = PAGE_BYTES.max(1 << (window_bytes / width).ilog2());
        for moved in &mut windows.moved {
            let Untyped { address, element, .. } = moved.array;
            // A bool must be normalised before the caller can see it.
            moved.is_direct = !(moved.is_written && element.normalise.is_some())
                && gpu.context.stream().is_pinned(address, moved.array.bytes());
            moved.offset = windows.slot_bytes;
            windows.slot_bytes += ((windows.size + 1) * element.size).next_multiple_of(PAGE_BYTES);
        }
        Some(windows)
    }

    pub fn copies_on_host(&self) -> bool {
        self.moved.iter().any(|moved| !moved.is_direct)
    }

    /// Calls `step` to enqueue each window's work on the GPU's stream, and waits for it all.
    ///
    /// # Safety
    /// The arrays must be valid, and `step` must write the window of each output.
    pub unsafe fn for_each(&self, step: &mut dyn FnMut(&Window<'_>) -> Result<()>) -> Result<()> {
        let (context, count) = (&self.gpu.context, self.len.div_ceil(self.size));
        let (stream, used) = (context.stream(), count.min(SLOTS));
        stream.refuse_in_capture()?;
        let memory: ArrayVec<Memory, SLOTS> =
            (0..used).map(|_| context.allocate(self.slot_bytes)).collect::<Result<_>>()?;
        let slots = context.slots(used, if self.copies_on_host() { self.slot_bytes } else { 0 })?;
        let own = stream.native.stream;
        let place = |index: usize| (&slots[index % SLOTS], &memory[index % SLOTS]);
        // SAFETY: the slots are beside the stream, and the caller vouches for the rest. A slot is
        // collected before the turn that fills it again.
        unsafe {
            // Earlier calls may still be using this memory.
            slots[..used]
                .iter()
                .try_for_each(|slot| stream.order(own, slot.stream.native.stream))?;
            for turn in 0..count + SLOTS - 1 {
                let behind = |lag: usize| turn.checked_sub(lag).filter(|index| *index < count);
                if let Some(index) = behind(0) {
                    self.send(index, place(index))?;
                }
                if let Some(index) = behind(1) {
                    let (slot, memory) = place(index);
                    stream.order(slot.stream.native.stream, own)?;
                    step(&Window { windows: self, memory, range: self.widened(index) })?;
                    stream.order(own, slot.stream.native.stream)?;
                    self.fetch(index, (slot, memory))?;
                }
                if let Some(index) = behind(SLOTS - 1) {
                    self.collect(index, place(index).0)?;
                }
            }
        }
        stream.take_deferred().and_then(|()| self.gpu.fault.take())
    }

    /// Windows go towards the neighbour, so that in place it has not been overwritten yet.
    fn range(&self, index: usize) -> Range<usize> {
        let range = index * self.size..self.len.min((index + 1) * self.size);
        if self.reach == Reach::Left { self.len - range.end..self.len - range.start } else { range }
    }

    fn widened(&self, index: usize) -> Range<usize> {
        let Range { start, end } = self.range(index);
        match self.reach {
            Reach::Own => start..end,
            Reach::Left => start.saturating_sub(1)..end,
            Reach::Right => start..self.len.min(end + 1),
        }
    }

    /// For each output, where the window's results are in a slot and on the host, and their bytes.
    fn results(&self, index: usize) -> impl Iterator<Item = (&Moved<'a>, usize, *mut u8, usize)> {
        self.moved.iter().filter(|moved| moved.is_written).map(move |moved| {
            let (kept, sent) = (
                bytes_of(&moved.array, self.range(index)),
                bytes_of(&moved.array, self.widened(index)),
            );
            (
                moved,
                moved.offset + kept.start - sent.start,
                moved.array.address.wrapping_add(kept.start),
                kept.len(),
            )
        })
    }

    /// # Safety
    /// The arrays must be valid, and the slot idle.
    unsafe fn send(&self, index: usize, (slot, memory): (&Slot, &Memory)) -> Result<()> {
        for moved in self.moved.iter().filter(|moved| moved.is_read) {
            let bytes = bytes_of(&moved.array, self.widened(index));
            let mut from = moved.array.address.wrapping_add(bytes.start).cast_const();
            // SAFETY: the range is within the array, and the slot has room for it on both sides.
            unsafe {
                if !moved.is_direct {
                    let pinned: *mut u8 = slot.pinned.address().byte_add(moved.offset).cast();
                    copy_on_host(pinned, from, bytes.len());
                    from = pinned;
                }
                slot.stream.start_copy(
                    memory.address().wrapping_byte_add(moved.offset),
                    from.cast(),
                    bytes.len(),
                )?;
            }
        }
        Ok(())
    }

    /// # Safety
    /// The outputs must be valid until the slot is idle.
    unsafe fn fetch(&self, index: usize, (slot, memory): (&Slot, &Memory)) -> Result<()> {
        self.results(index).try_for_each(|(moved, offset, address, bytes)| {
            let to = if moved.is_direct {
                address.cast()
            } else {
                slot.pinned.address().wrapping_byte_add(offset)
            };
            // SAFETY: the range is within the slot and the output.
            unsafe { slot.stream.start_copy(to, memory.address().wrapping_byte_add(offset), bytes) }
        })
    }

    /// # Safety
    /// The outputs must be valid, and the window must have been fetched.
    unsafe fn collect(&self, index: usize, slot: &Slot) -> Result<()> {
        slot.stream.synchronize()?;
        for (moved, offset, address, bytes) in
            self.results(index).filter(|result| !result.0.is_direct)
        {
            let element = moved.array.element;
            // SAFETY: the device has written these bytes, and the output is the call's alone.
            unsafe {
                let from = slot.pinned.address().byte_add(offset).cast();
                element.normalise.inspect(|normalise| normalise(from, bytes / element.size));
                copy_on_host(address, from, bytes);
            }
        }
        Ok(())
    }
}

impl Moved<'_> {
    fn is(&self, array: &Untyped<'_>) -> bool {
        self.array.is_same_as(array) && self.array.role == array.role && array.home.is_host_memory()
    }
}

impl Window<'_> {
    /// Where the window of any of the call's arrays is on the device.
    pub fn address_of(&self, array: &Untyped<'_>) -> *mut u8 {
        match self.windows.moved.iter().find(|moved| moved.is(array)) {
            Some(moved) => self.memory.address().wrapping_byte_add(moved.offset).cast(),
            None => array.address.wrapping_add(bytes_of(array, self.range.clone()).start),
        }
    }
}

/// The bytes of an array that a range of the call uses.
fn bytes_of(array: &Untyped<'_>, range: Range<usize>) -> Range<usize> {
    let elements = match array.role {
        Role::Forward => range,
        Role::Mirrored => array.len - range.end..array.len - range.start,
        Role::Table => 0..array.len,
    };
    elements.start * array.element.size..elements.end * array.element.size
}
