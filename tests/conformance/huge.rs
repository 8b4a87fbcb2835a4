//! Lengths past 32 bits, and a full device. Run with `--ignored --test-threads=1`.

use crate::support::*;
use scanfold::ops::{Max, Sub, Sum};
use scanfold::{Buffer, Element, Error, InPlace, Queue};

fn element<T: Element>(buffer: &Buffer<T>, at: usize) -> T {
    buffer.slice(at..=at).unwrap().to_vec().unwrap()[0]
}

fn gpus() -> Vec<&'static Queue> {
    let gpus: Vec<&Queue> = native_queues().filter(|q| q.device().is_gpu()).collect();
    assert!(!gpus.is_empty(), "this test needs a GPU");
    gpus
}

fn fill_device(q: &Queue) -> Vec<Buffer<u8>> {
    let take_all = |bytes| std::iter::from_fn(move || q.allocate::<u8>(bytes).ok());
    [1 << 32, 1 << 28, 1 << 24, 1 << 20].into_iter().flat_map(take_all).collect()
}

#[test]
#[ignore = "needs 9 GB"]
fn sizes_near_two_to_the_31() {
    for q in queues() {
        let mut buffer = ones(q, 1 << 31, 1u32);
        assert_eq!(q.reduce(&buffer, 0, Max).unwrap(), 1);
        q.inclusive_scan(InPlace, buffer.slice_mut(1..).unwrap(), Sum).unwrap();
        assert_eq!(element(&buffer, (1 << 31) - 1), 2_147_483_647);
    }
}

#[test]
#[ignore = "needs 40 GB"]
fn more_than_two_to_the_32_elements() {
    let len = (1usize << 32) + 12_345;
    let probes = [0, (1 << 31) + 1, (1 << 32) - 1, 1 << 32, len - 1];
    for q in queues() {
        let mut doubles = ones(q, len, 1f64);
        assert_eq!(q.sum(&doubles).unwrap(), len as f64);
        q.exclusive_scan(InPlace, &mut doubles, 0.0, Sum).unwrap();
        assert_eq!(probes.map(|at| element(&doubles, at)), probes.map(|at| at as f64));
        // The difference undoes the scan only if every element was right.
        q.adjacent_difference(InPlace, &mut doubles, Sub).unwrap();
        assert_eq!(
            (q.reduce(&doubles, 0.0, Max).unwrap(), q.sum(&doubles).unwrap()),
            (1.0, (len - 1) as f64)
        );
        drop(doubles);

        let sums = q.cumsum(ones(q, len, 3u8).slice(1..).unwrap()).unwrap();
        assert_eq!(element(&sums, len - 2), (3 * (len - 1)) as u8);
        let steps = q.differences(&sums).unwrap();
        assert_eq!(
            (q.reduce(&steps, 0, Max).unwrap(), q.sum(&steps).unwrap()),
            (3, (3 * (len - 1)) as u8)
        );
    }
}

#[test]
#[ignore = "fills the GPU's memory"]
fn a_full_gpu_is_an_error_and_recovers() {
    for q in gpus() {
        let mut hoard = fill_device(q);
        let mut output = vec![7u8; 1 << 28];
        let failed = q.inclusive_scan(vec![1u8; 1 << 28], &mut output, Sum);
        assert!(matches!(failed, Err(Error::OutOfMemory { .. })), "{failed:?}");
        assert!(output.iter().all(|value| *value == 7));
        hoard.clear();
        assert_eq!(q.cumsum([1, 2, 3]).unwrap(), [1, 3, 6]);
    }
}

#[test]
#[ignore = "fills the GPU's memory"]
fn a_host_scan_needs_a_small_part_of_its_size() {
    let (len, room) = (1usize << 29, 128 << 20);
    for q in gpus() {
        let spared = q.zeros::<u8>(room).unwrap();
        let _hoard = fill_device(q);
        drop(spared);
        assert!(q.allocate::<u8>(len * size_of::<u32>() / 10).is_err());
        let mut values = vec![1u32; len];
        q.inclusive_scan(InPlace, &mut values, Sum).unwrap();
        assert!(values.into_iter().eq(1..=len as u32));
    }
}
