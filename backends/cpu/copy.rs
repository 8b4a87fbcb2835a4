//! A copy that uses the pool, since one core cannot fill the memory bus.

use super::chained::Chunks;
use super::pass::Sides;
use super::tuning::BYTES_PER_THREAD;
use super::{Pass, team};

pub fn copy<T: Copy + Send + Sync>(pass: Pass<'_, T>) {
    let chunks = Chunks::even(pass.len(), BYTES_PER_THREAD / size_of::<T>());
    match team::threads_for(size_of_val(pass.input()), BYTES_PER_THREAD, false) {
        team::Threads { count: 1, .. } => copy_chunk(pass),
        threads => team::for_each(threads, chunks.count(), |index| {
            // SAFETY: each index comes once, so the parts are disjoint.
            copy_chunk(unsafe { pass.part(chunks.range(index)) });
        }),
    }
}

fn copy_chunk<T: Copy>(pass: Pass<'_, T>) {
    if let Sides::Apart(input, output) = pass.sides() {
        // SAFETY: the sides are disjoint and of one length.
        unsafe { output.as_mut_ptr().copy_from_nonoverlapping(input.as_ptr().cast(), input.len()) }
    }
}
