//! Operands, errors and device names.

use crate::support::*;
use scanfold::ops::{Sub, Sum};
use scanfold::{Error, InPlace, Queue};

#[test]
fn host_slices_and_buffers_mix() {
    for q in queues().iter().map(lenient) {
        let (host, add) = ([3u16, 1, 4], |a: u16, b: u16| a + b);
        let (buffer, mut on_device, mut on_host) =
            (q.upload(host).unwrap(), q.zeros(3).unwrap(), [0; 3]);
        q.inclusive_scan(host, &mut on_device, Sum).unwrap();
        q.exclusive_scan(&buffer, &mut on_host, 1, Sum).unwrap();
        assert_eq!((on_device.to_vec().unwrap(), on_host), (vec![3, 4, 8], [1, 4, 5]));
        q.exclusive_scan(host, &mut on_device, 2, add).unwrap();
        q.inclusive_scan(&buffer, &mut on_host, add).unwrap();
        assert_eq!((on_device.to_vec().unwrap(), on_host), (vec![2, 5, 6], [3, 4, 8]));
        assert_eq!(q.differences(q.cumsum(&buffer).unwrap()).unwrap().to_vec().unwrap(), host);
    }
}

#[test]
#[allow(clippy::reversed_empty_ranges)]
fn misuse_is_an_error_and_writes_nothing() {
    for q in queues() {
        let mut output = q.upload([9, 9]).unwrap();
        let mismatch = Err(Error::LengthMismatch { input: 3, output: 2 });
        assert_eq!(q.inclusive_scan([1, 2, 3], &mut output, Sum), mismatch);
        assert_eq!(q.adjacent_difference([1, 2, 3], &mut output, Sub), mismatch);
        assert_eq!(q.copy([1, 2, 3], &mut output), mismatch);
        for result in
            [output.slice(..3), output.slice(2..1), output.slice(..=usize::MAX), output.slice(3..)]
        {
            assert!(matches!(result, Err(Error::OutOfBounds { len: 2, .. })));
        }
        assert!(output.slice(2..).unwrap().is_empty());
        assert_eq!(output.to_vec().unwrap(), [9, 9]);
    }
}

#[test]
fn a_buffer_belongs_to_its_device() {
    for q in queues() {
        let (mut buffer, cpu) = (q.upload([1, 2]).unwrap(), Queue::cpu());
        assert_eq!(lenient(q).sum(&buffer), Ok(3));
        let is_refused = |result| matches!(result, Err(Error::WrongDevice { .. }));
        let is_cpu = q.device().backend() == "cpu";
        assert_eq!(is_refused(cpu.inclusive_scan(InPlace, &mut buffer, Sum)), !is_cpu);
        assert_eq!(is_refused(q.sum(cpu.upload([1]).unwrap()).map(drop)), !is_cpu);
    }
}

#[test]
fn a_closure_on_a_gpu_is_reported_or_refused() {
    for q in queues() {
        let (is_cpu, multiply) = (q.device().backend() == "cpu", |a: i32, b: i32| a * b);
        assert_eq!(
            matches!(q.reduce([2, 3], 1, multiply), Err(Error::Unsupported { .. })),
            !is_cpu
        );
        assert_eq!(lenient(q).reduce([2, 3], 1, multiply), Ok(6));
        let is_reported =
            scanfold::report().fallbacks.iter().any(|(device, _)| device == q.device().id());
        assert_eq!(is_reported, !is_cpu);
    }
}

#[test]
fn buffers_may_be_dropped_in_flight() {
    for q in queues() {
        let mut latest = q.upload(vec![1u64; 100_000]).unwrap();
        for _ in 0..20 {
            latest = q.differences(q.cumsum(latest).unwrap()).unwrap();
            assert_eq!(q.sum(q.zeros::<u64>(100_000).unwrap()), Ok(0));
        }
        assert_eq!(latest.to_vec().unwrap(), vec![1; 100_000]);
    }
}

#[test]
fn names_are_read_as_typed() {
    for name in ["cpu:portable", " CPU : Portable ", "\"cpu:portable\"", "cpu portable"] {
        assert_eq!(Queue::open(name).unwrap().device().id(), "cpu:portable");
    }
    for name in [
        "",
        "gpu",
        "cuda:x",
        "cuda:-1",
        "cuda:0,1",
        "cuda,two-pass",
        "sycl,width",
        "auto:1",
        "cpu,portable,2",
    ] {
        assert!(matches!(Queue::open(name), Err(Error::UnknownDevice { .. })), "{name}");
    }
    for name in ["cpu:sse9", "CUDA: 99", "Hip:99", "cub:99", "sycl:99, Width = 16, two_pass"] {
        assert!(matches!(Queue::open(name), Err(Error::Unavailable { .. })), "{name}");
    }
}

proptest::proptest! {
    #![proptest_config(seeded(2000))]

    /// No name reaches a device that exists, except the CPU.
    #[test]
    fn any_name_opens_a_device_or_says_why(name in "( |cpu|CPU|auto|sycl:9|cuda:9|hip:9|[:,;=\"_-]|width|two.pass|discrete|avx-?2|portable|[0-9]{1,21}|\\PC){0,6}") {
        match Queue::open(&name) {
            Ok(q) => assert!(name.to_lowercase().contains("auto") || Queue::open(q.device().id()).is_ok()),
            Err(error) => assert!(matches!(error, Error::UnknownDevice { .. } | Error::Unavailable { .. }), "{error}"),
        }
    }
}
