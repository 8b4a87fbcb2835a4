//! A word that a kernel sets when it meets bad offsets. Each opened device has its own, so that the
//! error reaches the queue that caused it.

use super::context::Context;
use super::mailbox::Mailbox;
use crate::{Error, Result};
use std::ffi::c_void;
use std::sync::Mutex;

#[derive(Default)]
pub struct Fault(Mutex<Option<Mailbox>>);

impl Fault {
    /// It stays valid until the stream's work is done, since releasing it waits.
    pub fn address(&self, context: &Context) -> Result<*mut c_void> {
        let mut held = self.0.lock().unwrap();
        if held.is_none() {
            held.insert(Mailbox::new(&context.pool)?).prepare(size_of::<u64>());
        }
        Ok(held.as_ref().expect("it was just made").address())
    }

    /// Reports a fault once. Call it after waiting.
    pub fn take(&self) -> Result<()> {
        match self.0.lock().unwrap().as_mut().is_some_and(Mailbox::take_mark) {
            true => Err(Error::BadOffsets),
            false => Ok(()),
        }
    }
}
