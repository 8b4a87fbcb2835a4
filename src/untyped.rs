//! Arrays without their element type, for the code that only moves them.

use crate::cpu::{self, Pass};
use crate::device::Gpu;
use crate::element::normalise;
use crate::home::Home;
use crate::windows::{Reach, Windows};
use crate::{Element, Result, Slice};
use std::any::TypeId;
use std::mem::MaybeUninit;

pub struct ElementType {
    pub size: usize,
    pub id: fn() -> TypeId,
    pub name: fn() -> &'static str,
    /// `None` if any bits are an element.
    pub normalise: Option<unsafe fn(*mut u8, usize)>,
}

#[derive(Clone, Copy)]
pub struct Untyped<'a> {
    pub address: *mut u8,
    pub len: usize,
    pub home: Home<'a>,
    pub element: &'static ElementType,
    pub role: Role,
}

/// Which of an array's elements a part of a call uses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Those at the same positions.
    Forward,
    /// Those as far from the other end.
    Mirrored,
    /// Any of them.
    Table,
}

impl<'a, T: Element> Slice<'a, T> {
    #[inline(always)]
    pub(crate) fn untyped(&self) -> Untyped<'a> {
        let element = const {
            &ElementType {
                size: size_of::<T>(),
                id: TypeId::of::<T>,
                name: std::any::type_name::<T>,
                normalise: if T::HAS_BOOL { Some(normalise::<T>) } else { None },
            }
        };
        Untyped {
            address: self.address.cast_mut().cast(),
            len: self.len(),
            home: self.home,
            element,
            role: Role::Forward,
        }
    }
}

impl Untyped<'_> {
    /// A broadcast view can have more than any memory, and is refused when its copy is allocated.
    pub fn bytes(&self) -> usize {
        self.len.saturating_mul(self.element.size)
    }

    pub fn is_same_as(&self, other: &Untyped<'_>) -> bool {
        let key = |array: &Untyped<'_>| {
            (array.home.base(), array.address, array.len, (array.element.id)())
        };
        key(self) == key(other)
    }

    /// Copies within one stream's memory, or between it and the host. Waits if the host is involved.
    ///
    /// # Safety
    /// Both must be valid and hold one type, and nothing else may use this one.
    pub unsafe fn copy_from(self, from: Untyped<'_>) -> Result<()> {
        assert_eq!(self.bytes(), from.bytes());
        let (to, bytes) = (self.address, self.bytes());
        let (to_host, from_host) = (self.home.is_host_memory(), from.home.is_host_memory());
        // SAFETY: both ranges are valid for `bytes`, and this one is exclusive, so they are disjoint.
        unsafe {
            match (self.home, from.home, self.home.gpu(), from.home.gpu()) {
                _ if bytes == 0 => {}
                _ if to_host && from_host => copy_on_host(to, from.address, bytes),
                (.., Some(gpu), Some(source)) => {
                    assert!(std::sync::Arc::ptr_eq(&gpu.context, &source.context));
                    gpu.context.stream().start_copy(to.cast(), from.address.cast(), bytes)?;
                }
                (.., Some(gpu), _) if from_host => self.cross_bus(gpu, from)?,
                (.., Some(gpu)) if to_host => self.cross_bus(gpu, from)?,
                #[cfg(feature = "ndarray")]
                (_, Home::Scattered(array), ..) if to_host => {
                    array.gather(from.address.addr() / from.element.size, from.len, to)
                }
                #[cfg(feature = "ndarray")]
                (Home::Scattered(array), ..) if from_host => array.scatter(from.address),
                _ => unreachable!("a call stages other crates' arrays first"),
            }
        }
        Ok(())
    }

    /// # Safety
    /// As for `copy_from`, with one side on `gpu` and the other on the host.
    unsafe fn cross_bus(self, gpu: &Gpu, from: Untyped<'_>) -> Result<()> {
        let (stream, is_download) = (gpu.context.stream(), self.home.is_host_memory());
        let (to, from) =
            (Untyped { role: Role::Forward, ..self }, Untyped { role: Role::Forward, ..from });
        let host = [(if is_download { to } else { from }, is_download)];
        // The vendor copies ordinary memory on one thread, and far below the bus's rate.
        let windows = Windows::plan(gpu, self.len, Reach::Own, host.into_iter(), false);
        // SAFETY: passed on to the caller. A window has room for its range of each side.
        unsafe {
            if let Some(windows) = windows.filter(Windows::copies_on_host) {
                return windows.for_each(&mut |window| {
                    let bytes = window.range.len() * self.element.size;
                    stream.start_copy(
                        window.address_of(&to).cast(),
                        window.address_of(&from).cast(),
                        bytes,
                    )
                });
            }
            // After a fault, a device's bytes can be anything. Clearing first gives the
            // normalising below initialised bytes even if the copy fails.
            let normalise = self.element.normalise.filter(|_| is_download);
            if normalise.is_some() {
                stream.refuse_in_capture()?;
                self.address.write_bytes(0, self.bytes());
            }
            let copied = stream.copy(self.address.cast(), from.address.cast(), self.bytes());
            if let Some(normalise) = normalise {
                normalise(self.address, self.len);
            }
            copied.and_then(|()| gpu.fault.take())
        }
    }
}

/// # Safety
/// Both must be valid for `bytes` and disjoint, and nothing else may use `to`.
pub unsafe fn copy_on_host(to: *mut u8, from: *const u8, bytes: usize) {
    // SAFETY: passed on to the caller.
    cpu::copy(unsafe { Pass::<MaybeUninit<u8>>::new(from.cast(), to.cast(), bytes) });
}
