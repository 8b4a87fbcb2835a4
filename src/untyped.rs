//! Arrays without their element type, for the code that only moves them.

use crate::cpu::{self, Pass};
use crate::device::Gpu;
use crate::element::normalise;
use crate::{Device, Element, Result, Slice};
use std::any::TypeId;
use std::mem::MaybeUninit;

pub struct ElementType {
    pub size: usize,
    pub id: fn() -> TypeId,
    pub name: fn() -> &'static str,
    normalise: Option<unsafe fn(*mut u8, usize)>,
}

#[derive(Clone, Copy)]
pub struct Untyped<'a> {
    pub address: *mut u8,
    pub len: usize,
    pub device: Option<&'a Device>,
    pub element: &'static ElementType,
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
            device: self.device,
            element,
        }
    }
}

impl<'a> Untyped<'a> {
    #[inline(always)]
    pub fn gpu(&self) -> Option<&'a Gpu> {
        self.device?.gpu.as_ref()
    }

    pub fn bytes(&self) -> usize {
        self.len * self.element.size
    }

    /// Copies within one device, or between it and the host. Waits if the host is involved.
    ///
    /// # Safety
    /// Both must be valid and hold one type, and nothing else may use this one.
    pub unsafe fn copy_from(self, from: Untyped<'_>) -> Result<()> {
        assert_eq!(self.bytes(), from.bytes());
        let (to, bytes) = (self.address, self.bytes());
        // SAFETY: both ranges are valid for `bytes`, and this one is exclusive, so they are disjoint.
        unsafe {
            match (self.gpu(), from.gpu()) {
                _ if bytes == 0 => {}
                (None, None) => {
                    cpu::copy(Pass::<MaybeUninit<u8>>::new(from.address.cast(), to.cast(), bytes))
                }
                (Some(gpu), None) => {
                    gpu.context.stream().copy(to.cast(), from.address.cast(), bytes)?;
                    gpu.fault.take()?;
                }
                (Some(gpu), Some(source)) => {
                    assert!(std::sync::Arc::ptr_eq(&gpu.context, &source.context));
                    gpu.context.stream().start_copy(to.cast(), from.address.cast(), bytes)?;
                }
                (None, Some(gpu)) => {
                    // After a fault, a device's bytes can be anything. Clearing first gives the
                    // normalising below initialised bytes even if the copy fails.
                    if self.element.normalise.is_some() {
                        to.write_bytes(0, bytes);
                    }
                    let copied = gpu.context.stream().copy(to.cast(), from.address.cast(), bytes);
                    if let Some(normalise) = self.element.normalise {
                        normalise(to, self.len);
                    }
                    copied.and_then(|()| gpu.fault.take())?;
                }
            }
        }
        Ok(())
    }
}
