//! Positions and lines past 32 bits. Run with `--ignored`.

use crate::support::*;
use scanfold::ops::Sum;
use scanfold::{InPlace, Ties, counting, op, zip};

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
        let wrong = zip(
            &words,
            counting(0u64, words.len()),
            op!(|found: u32, at: u64| found as u64 != at % 1024 + 1),
        );
        assert_eq!(q.max_val(wrong).unwrap(), Some(false));
    }
}
