//! Buffers among the streams of one device, and raw streams and pointers.

use crate::support::*;
use scanfold::ops::{Sub, Sum};
use scanfold::{Error, InPlace, Queue, Slice, SliceMut};

#[test]
fn a_buffer_is_ordered_across_streams() {
    let input = data::<u32>(3 << 20);
    for q in queues() {
        // Other options make another stream.
        let (other, mut x) = (discrete(q), q.upload(&input).unwrap());
        for _ in 0..5 {
            q.inclusive_scan(InPlace, &mut x, Sum).unwrap();
            other.inclusive_scan(InPlace, &mut x, Sum).unwrap();
            x = other.differences(q.differences(x).unwrap()).unwrap();
        }
        assert_same(&x.to_vec().unwrap(), &input, || format!("{q:?}"));
    }
}

#[test]
fn raw_streams_and_pointers_are_taken() {
    for q in queues() {
        let adopted = q.raw_stream().map(|stream| {
            // SAFETY: `q` keeps the stream open.
            unsafe { Queue::from_raw_stream(q.device().id(), stream) }.unwrap().strict()
        });
        assert_eq!(adopted.is_none(), q.device().backend() == "cpu");
        let (on, from, mut to) = (
            adopted.as_ref().unwrap_or(q),
            q.upload([5u32, 7, 10]).unwrap(),
            q.zeros::<u32>(3).unwrap(),
        );
        // SAFETY: the buffers are on that stream, and outlive the call.
        let (input, output) = unsafe {
            (
                Slice::from_raw_parts(on, from.as_ptr(), 3),
                SliceMut::from_raw_parts(on, to.as_mut_ptr(), 3),
            )
        };
        on.adjacent_difference(input, output, Sub).unwrap();
        assert_eq!((to.to_vec().unwrap(), on.sum(&to)), (vec![5, 2, 3], Ok(10)));
    }
    // SAFETY: the name is refused first.
    let refused = unsafe { Queue::from_raw_stream("cpu", std::ptr::null_mut()) };
    assert!(matches!(refused, Err(Error::UnknownDevice { .. })));
}
