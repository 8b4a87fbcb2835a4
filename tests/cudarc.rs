//! cudarc's slices, streams, contexts and graphs. These need an NVIDIA GPU.

#[allow(dead_code, unused_imports)]
#[path = "common/support.rs"]
mod support;

use cudarc::driver::sys::{CUgraphInstantiate_flags, CUstreamCaptureMode, cuCtxCreate_v4};
use cudarc::driver::{CudaContext, CudaGraph, CudaStream};
use scanfold::ops::{Max, Product, Sub, Sum};
use scanfold::{Error, InPlace, Queue, gather, map, op, zip};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use support::*;

const LEN: usize = 3_000_001;

/// cudarc waits for the whole context when it makes a first stream, which would end another's capture.
fn alone() -> (MutexGuard<'static, ()>, Arc<CudaContext>) {
    static TURN: Mutex<()> = Mutex::new(());
    (TURN.lock().unwrap_or_else(PoisonError::into_inner), CudaContext::new(0).unwrap())
}

fn check_slices(q: &Queue, stream: &Arc<CudaStream>) {
    let (cpu, input) = (Queue::cpu(), data::<u32>(LEN));
    let (x, mut y) = (stream.clone_htod(&input).unwrap(), stream.alloc_zeros::<u32>(LEN).unwrap());
    let mut total = stream.clone_htod(&[4u32]).unwrap();
    for _ in 0..3 {
        stream.memcpy_dtod(&x, &mut y).unwrap();
        q.inclusive_scan(InPlace, &mut y, Sum).unwrap();
        q.adjacent_difference(InPlace, y.slice_mut(..), Sub).unwrap();
    }
    assert!(stream.clone_dtoh(&y).unwrap() == input);

    q.exclusive_scan_with_total(
        x.slice(1..),
        &mut y.slice_mut(..LEN - 1),
        &mut total,
        InPlace,
        Sum,
    )
    .unwrap();
    assert!(
        stream.clone_dtoh(&y.slice(..LEN - 1)).unwrap()
            == cpu.scanned_exclusive(&input[1..], 4, Sum).unwrap()
    );
    assert_eq!(stream.clone_dtoh(&total).unwrap(), [cpu.reduce(&input[1..], 4, Sum).unwrap()]);
    assert_eq!(
        q.sum(zip(&x, gather(&x, &x), Product)),
        cpu.sum(zip(&input, gather(&input, &input), Product))
    );
    assert_eq!(
        q.reduce(&x, 0, |a: u32, b: u32| a ^ b),
        cpu.reduce(&input, 0, |a: u32, b: u32| a ^ b)
    );

    let (offsets, mut sums) = (stream.clone_htod(&[1u8, 2, 2]).unwrap(), [9; 2]);
    q.segments(&offsets).validated().unwrap().sum(&x, &mut sums).unwrap();
    assert_eq!(sums, [input[1], 0]);

    let mut buffer = q.cumsum(&x).unwrap();
    stream.memcpy_dtod(&buffer.on_stream(stream).unwrap(), &mut y).unwrap();
    q.adjacent_difference(InPlace, &mut y, Sub).unwrap();
    stream.memcpy_dtod(&y, &mut buffer.on_stream_mut(stream).unwrap()).unwrap();
    assert!(buffer.to_vec().unwrap() == input);
    let mut pinned = q.pinned(LEN).unwrap();
    stream.memcpy_dtoh(&y, &mut pinned).unwrap();
    assert!(pinned.iter().rev().eq(input.iter().rev()));

    let address = buffer.as_ptr();
    std::mem::forget(buffer.on_stream_mut(stream).unwrap());
    drop(buffer);
    assert_ne!(q.allocate::<u32>(LEN).unwrap().as_ptr(), address);
    stream.context().check_err().unwrap();
}

#[test]
fn slices_work_on_any_stream_of_their_context() {
    let (_turn, context) = alone();
    let default = context.default_stream();
    check_slices(&Queue::from_cudarc(&default).unwrap(), &default);
    check_slices(&Queue::auto().unwrap(), &default);
    let (own, other) = (context.new_stream().unwrap(), context.new_stream().unwrap());
    check_slices(&Queue::from_cudarc(&own).unwrap(), &own);
    check_slices(&Queue::from_cudarc(&own).unwrap(), &other);
    check_slices(&Queue::open("cuda").unwrap(), &context.per_thread_stream());
}

#[test]
fn another_context_has_other_memory() {
    let ((_turn, context), mut raw) = (alone(), std::ptr::null_mut());
    // SAFETY: the new context is on device 0, and is handed to cudarc alone.
    let stream = unsafe {
        cuCtxCreate_v4(&mut raw, std::ptr::null_mut(), 0, context.cu_device()).result().unwrap();
        CudaContext::from_raw_context(0, context.cu_device(), raw).unwrap().default_stream()
    };
    let (own, primary) = (Queue::from_cudarc(&stream).unwrap(), Queue::open("cuda").unwrap());
    check_slices(&own, &stream);
    let (x, buffer) = (stream.clone_htod(&[1, 2]).unwrap(), primary.upload([1, 2]).unwrap());
    std::thread::scope(|scope| _ = scope.spawn(|| assert_eq!(own.sum(&x), Ok(3))));
    for result in [
        primary.sum(&x),
        Queue::cpu().sum(&x),
        own.sum(&buffer),
        buffer.on_stream(&stream).map(|_| 0),
    ] {
        assert!(matches!(result, Err(Error::WrongDevice { .. })), "{result:?}");
    }
}

#[test]
fn a_queue_keeps_its_stream_and_refuses_the_per_thread_one() {
    let (_turn, context) = alone();
    let refusal = Queue::from_cudarc(&context.per_thread_stream()).unwrap_err();
    assert!(refusal.to_string().contains("per-thread"), "{refusal}");
    let buffer =
        Queue::from_cudarc(&context.new_stream().unwrap()).unwrap().upload([1, 2]).unwrap();
    drop(context);
    assert_eq!(buffer.to_vec().unwrap(), [1, 2]);
}

fn captured(stream: &Arc<CudaStream>, calls: impl FnOnce()) -> CudaGraph {
    stream.begin_capture(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_GLOBAL).unwrap();
    calls();
    stream.end_capture(CUgraphInstantiate_flags(0)).unwrap().unwrap()
}

fn capturable() -> (MutexGuard<'static, ()>, Arc<CudaStream>, Queue) {
    let (turn, context) = alone();
    // SAFETY: all of cudarc's slices are used on one stream.
    unsafe { context.disable_event_tracking() };
    let stream = context.new_stream().unwrap();
    (turn, Arc::clone(&stream), Queue::from_cudarc(&stream).unwrap().strict())
}

/// Every kernel, all scratch and a temporary are first needed inside the capture.
#[test]
fn a_cold_chain_replays_among_other_calls() {
    let (_turn, stream, q) = capturable();
    let chain = |q: &Queue, x: &mut scanfold::Buffer<u32>, totals: &mut scanfold::Buffer<u32>| {
        q.exclusive_scan_with_total(InPlace, &mut *x, totals.slice_mut(..1).unwrap(), InPlace, Sum)
            .unwrap();
        let mixed = q
            .scanned(map(&*x, op!(|v: u32| v >> 7 ^ v)), op!(|a: u32, b: u32| a + b + a * b))
            .unwrap();
        q.adjacent_difference(InPlace, &mut *x, Sub).unwrap();
        q.reduce_into(&mixed, totals.slice_mut(1..2).unwrap(), InPlace, Sum).unwrap();
        q.along(&[2, LEN / 2], 1)
            .reduce(mixed.slice(1..).unwrap(), totals.slice_mut(2..).unwrap(), 0, Max)
            .unwrap();
    };
    let cpu = Queue::cpu();
    let [(mut x, mut totals), (mut model, mut expected)] =
        [&q, &cpu].map(|q| (q.upload(data::<u32>(LEN)).unwrap(), q.zeros(4).unwrap()));
    let graph = captured(&stream, || chain(&q, &mut x, &mut totals));
    for round in 0..12 {
        // These outgrow the graph's scratch, and would reuse its temporary.
        let len = LEN << (round / 4 * 2);
        let ones = q.cumsum(q.upload(vec![1u32; len]).unwrap()).unwrap();
        (0..round).for_each(|_| graph.launch().unwrap());
        (0..round).for_each(|_| chain(&cpu, &mut model, &mut expected));
        assert_eq!(totals.to_vec(), expected.to_vec());
        assert!(ones.to_vec().unwrap().into_iter().eq(1..=len as u32));
    }
    assert!(x.to_vec() == model.to_vec());
}

#[test]
fn replays_may_come_between_another_threads_launches() {
    let (_turn, stream, q) = capturable();
    let (ones, mut total) = (q.upload(vec![1u32; LEN]).unwrap(), q.zeros(1).unwrap());
    let graph = captured(&stream, || q.reduce_into(&ones, &mut total, InPlace, Sum).unwrap());
    std::thread::scope(|scope| {
        let caller = scope.spawn(|| {
            let mut x = q.upload(&ones).unwrap();
            for _ in 0..500 {
                q.inclusive_scan(InPlace, &mut x, Sum).unwrap();
                q.adjacent_difference(InPlace, &mut x, Sub).unwrap();
            }
            assert!(x.to_vec() == ones.to_vec());
        });
        while !caller.is_finished() {
            graph.launch().unwrap();
            stream.synchronize().unwrap();
        }
    });
}

#[test]
fn bools_that_a_graph_has_yet_to_write_are_valid() {
    let ((_turn, stream, q), mut flags) = (capturable(), None);
    drop(q.upload([0xffu8; 999]).unwrap());
    let _graph = captured(&stream, || flags = Some(q.zeros::<bool>(999).unwrap()));
    // SAFETY: the buffer has that many bytes, and outlives the slice.
    let bytes = unsafe {
        scanfold::Slice::from_raw_parts(&q, flags.as_ref().unwrap().as_ptr().cast::<u8>(), 999)
    };
    assert_eq!(q.max_val(bytes), Ok(Some(0)));
}

#[test]
fn a_capture_survives_the_calls_that_it_refuses() {
    let (_turn, stream, q) = capturable();
    let (mut x, other) = (stream.clone_htod(&[1u32; 3]).unwrap(), Queue::open("cuda").unwrap());
    let (elsewhere, dropped) = (
        other.upload([1u32; 3]).unwrap(),
        (q.zeros::<u8>(4 << 30).unwrap(), q.pinned::<u8>(9).unwrap()),
    );
    let graph = captured(&stream, || {
        let refused = [
            q.sum(&x).map(drop),
            q.synchronize(),
            q.copy([1, 2, 3], &mut x),
            q.inclusive_scan(&x, &mut [0; 3], Sum),
            q.inclusive_scan(&elsewhere, &mut x, Sum),
            other.inclusive_scan(InPlace, &mut x, Sum),
        ];
        assert!(
            refused.iter().all(|result| matches!(result, Err(Error::Capturing(_)))),
            "{refused:?}"
        );
        drop(dropped);
        q.inclusive_scan(InPlace, &mut x, Sum).unwrap();
    });
    (0..2).for_each(|_| graph.launch().unwrap());
    assert_eq!(stream.clone_dtoh(&x).unwrap(), [1, 3, 6]);
}
