//! ndarray's views in every layout, against ndarray's own results.

use crate::support::*;
use ndarray::{Array, Array3, ArrayViewMut3, Axis, array, s};
use proptest::prelude::*;
use scanfold::ops::Sum;
use scanfold::{Error, InPlace, Queue, Ties, masked};

const ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];

fn view(array: &mut Array3<i64>, steps: [isize; 3], order: usize) -> ArrayViewMut3<'_, i64> {
    array.slice_mut(s![..;steps[0], ..;steps[1], ..;steps[2]]).permuted_axes(ORDERS[order])
}

fn check_layout(shape: [usize; 3], steps: [isize; 3], order: usize, axis: Axis) {
    let values = data::<i8>(shape.iter().product()).into_iter().map(i64::from).collect();
    let whole = Array::from_shape_vec(shape, values).unwrap();
    for q in compiling_queues() {
        let (mut own, mut theirs) = (whole.clone(), whole.clone());
        let (mut x, mut expected) = (view(&mut own, steps, order), view(&mut theirs, steps, order));
        assert_eq!(q.along_axis(axis).sum(&x).unwrap(), x.sum_axis(axis));
        let (cpu, flat) = (Queue::cpu(), x.iter().copied().collect::<Vec<_>>());
        assert_eq!(q.cumsum(&x).unwrap().to_vec(), cpu.cumsum(&flat).unwrap());
        assert_eq!(q.differences(&x).unwrap().to_vec(), cpu.differences(&flat).unwrap());
        assert_eq!(q.sum(&x), Ok(x.sum()));
        assert_eq!(q.max_loc(&x, Ties::Last), cpu.max_loc(&flat, Ties::Last));

        expected.accumulate_axis_inplace(axis, |before, own| *own += before);
        assert_eq!(q.along_axis(axis).cumsum(&x).unwrap(), expected);
        q.along_axis(axis).scan_in_place(&mut x, Sum).unwrap();

        expected.iter_mut().fold(0, |total, value| std::mem::replace(value, total) + total);
        q.exclusive_scan(InPlace, x, 0, Sum).unwrap();
        assert_eq!(own, theirs);
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn any_layout_gives_ndarrays_results(
        shape in prop::array::uniform3(0usize..7),
        steps in prop::array::uniform3(prop::sample::select(vec![1isize, 1, -1, 2, -3])),
        order in 0usize..6,
        axis in 0usize..3,
    ) {
        check_layout(shape, steps, order, Axis(axis));
    }
}

#[test]
fn large_views_are_read_on_several_threads() {
    pool(3).install(|| {
        check_layout([130, 70, 90], [-1, 2, 1], 5, Axis(1));
        check_layout([130, 70, 90], [1, -2, 1], 0, Axis(2));
        check_layout([3, 1, 300_001], [1, 1, -3], 0, Axis(0));
    });
}

#[test]
fn positions_and_masks_follow_the_view() {
    let (q, x) = (Queue::cpu(), array![[1, 9, 9], [7, 2, 8]]);
    let (backwards, keep) = (x.slice(s![..;-1, ..;-1]), array![false, true, true]);
    assert_eq!(
        q.along_axis(Axis(1)).max_loc_val(&backwards, Ties::Last),
        Ok((array![0, 1], array![8, 9]))
    );
    assert_eq!(q.along_axis(Axis(1)).masked(&keep).max_val(&backwards), Ok(array![7, 9]));
    assert_eq!(q.along_axis(Axis(0)).differences(&x.t()), Ok(array![[1, 7], [8, -5], [0, 6]]));
    assert_eq!(q.min_loc(masked(x.t(), x.mapv(|v| v > 1).t()), Ties::First), Ok(Some((3, 2))));
    assert_eq!(q.sum(keep.mapv(u8::from).broadcast([4, 3]).unwrap()), Ok(8));
    let endless = ndarray::arr0(1u64);
    assert!(matches!(
        q.sum(endless.broadcast(usize::MAX / 8 + 1).unwrap()),
        Err(Error::OutOfMemory { .. })
    ));

    let (offsets, mut sums) = (array![6u8, 9, 2, 9, 0], array![0, 5, 0]);
    q.segments(offsets.slice(s![..;-2])).sum(&x, sums.slice_mut(s![..;2])).unwrap();
    assert_eq!(sums, array![10, 5, 26]);
    assert!(matches!(q.along_axis(Axis(2)).sum(&x), Err(Error::Shape(_))));
    assert!(matches!(q.along_axis(Axis(0)).masked(&keep).sum(&x.t()), Err(Error::Shape(_))));
}

#[test]
fn a_shared_array_is_not_written_through() {
    let original = array![[1, 2], [3, 4]].reversed_axes().into_shared();
    let mut copy = original.clone();
    Queue::cpu().inclusive_scan(InPlace, &mut copy, Sum).unwrap();
    assert_eq!((original.sum(), copy.to_owned()), (10, array![[1, 4], [6, 10]]));
}
