//! Lengths past 32 bits, and a full device. Run with `--ignored --test-threads=1`.

use crate::support::*;
use scanfold::ops::{Max, Sub, Sum};
use scanfold::{Buffer, Element, Error, InPlace, Queue, Ties, counting, op, zip};

fn ones<T: Element>(q: &Queue, len: usize, one: T) -> Buffer<T> {
    let (mut buffer, piece) = (q.zeros(len).unwrap(), q.upload(vec![one; 1 << 24]).unwrap());
    for start in (0..len).step_by(piece.len()) {
        let count = piece.len().min(len - start);
        q.copy(piece.slice(..count).unwrap(), buffer.slice_mut(start..start + count).unwrap())
            .unwrap();
    }
    buffer
}

fn element<T: Element>(buffer: &Buffer<T>, at: usize) -> T {
    buffer.slice(at..=at).unwrap().to_vec().unwrap()[0]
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
    let gpus: Vec<&Queue> = native_queues().filter(|q| q.device().is_gpu()).collect();
    assert!(!gpus.is_empty(), "this test needs a GPU");
    for q in gpus {
        let mut hoard = Vec::new();
        for bytes in [1 << 32, 1 << 28, 1 << 24, 1 << 20] {
            hoard.extend(std::iter::from_fn(|| q.zeros::<u8>(bytes).ok()));
        }
        let mut output = vec![7u8; 1 << 28];
        let failed = q.inclusive_scan(vec![1u8; 1 << 28], &mut output, Sum);
        assert!(matches!(failed, Err(Error::OutOfMemory { .. })), "{failed:?}");
        assert!(output.iter().all(|value| *value == 7));
        drop(hoard);
        assert_eq!(q.cumsum([1, 2, 3]).unwrap(), [1, 3, 6]);
    }
}

#[test]
#[ignore = "needs 20 GB"]
fn positions_and_lines_past_32_bits() {
    for q in compiling_queues() {
        let mut bytes = q.zeros::<u8>(1 << 32).unwrap();
        q.copy([1], bytes.slice_mut(u32::MAX as usize..).unwrap()).unwrap();
        assert_eq!(q.max_loc(&bytes, Ties::First).unwrap(), Some((4_294_967_295, 1)));
        assert_eq!(q.max_val(&bytes).unwrap(), Some(1));
        let mut sums = [0; 2];
        q.segments(&[1u64, 5, 1 << 32]).sum(&bytes, &mut sums).unwrap();
        assert_eq!(sums, [0, 1]);
        drop(bytes);

        let width = (1 << 23) + 1;
        let (mut floats, mut rows) = (q.zeros::<f32>(64 * width).unwrap(), vec![0u8; width]);
        q.copy(vec![1.0; width], floats.slice_mut(32 * width..33 * width).unwrap()).unwrap();
        q.along(&[64, width], 0).max_loc(&floats, &mut rows, Ties::First).unwrap();
        assert!(rows.iter().all(|row| *row == 32));
        drop(floats);

        let shape = [(1 << 22) + 1, 1024];
        let mut words = ones(q, shape[0] * shape[1], 1u32);
        q.along(&shape, 1).inclusive_scan(InPlace, &mut words, Sum).unwrap();
        let wrong = zip(&words, counting(0u64, words.len()), op!(|found: u32, at: u64| found as u64 != at % 1024 + 1));
        assert_eq!(q.max_val(wrong).unwrap(), Some(false));
    }
}
