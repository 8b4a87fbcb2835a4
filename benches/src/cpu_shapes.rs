//! The CPU's cases beyond scan, sum and difference: extrema, fused inputs and lines.

use crate::case::{Case, Task, Value, data};
use crate::cpu::{GRAIN, floor, in_rounds, on_host, target, tbb};
use crate::cpu_peers::Peers;
use crate::oracle::{self, Grid, OUR_ERROR, PEER_ERROR, check, check_near};
use crate::table::{Table, Target, Times};
use argminmax::ArgMinMax;
use ndarray::{ArrayView2, ArrayViewMut2, Axis, aview1};
use rayon::prelude::*;
use scanfold::ops::Sum;
use scanfold::{InPlace, Queue, Ties};
use std::hint::black_box;

pub fn max_locs(q: &Queue, table: &mut Table) {
    table.family = Task::MaxLoc.name();
    for power in [12, 16, 20, 26] {
        for row in [max_loc::<u8>, max_loc::<i32>, max_loc::<f32>, max_loc::<f64>] {
            row(table, q, Case::new(Task::MaxLoc, 1 << power));
        }
    }
}

pub fn others(q: &Queue, table: &mut Table) {
    for power in [12, 20, 25] {
        fused(table, q, 1 << power);
    }
    for shape in
        [[1 << 22, 4], [1 << 19, 32], [1 << 16, 256], [4096, 4096], [4, 1 << 22], [333, 301]]
    {
        for axis in 0..2 {
            lines(table, q, shape, axis);
        }
    }
}

fn max_loc<T: Value>(table: &mut Table, q: &Queue, case: Case)
where
    for<'a> &'a [T]: ArgMinMax,
{
    let name = case.name::<T>();
    if !table.wants(&name) {
        return;
    }
    let (input, mut output) = (data::<T>(case.len), data::<T>(1));
    let expected = case.expected(&input);
    expected.check(&name, case.run(q, &input, &mut output).unwrap(), Vec::new);
    let best = |(chunk, values): (usize, &[T])| chunk * GRAIN + values.argmax();
    let in_parallel = || {
        input
            .par_chunks(GRAIN)
            .enumerate()
            .map(best)
            .reduce_with(|a, b| if input[b] > input[a] { b } else { a })
    };
    let (mut peers, value_at) = (Peers::new(&name, &expected), |at: usize| input[at]);
    let times = in_rounds(|| {
        let ours = on_host(|| _ = black_box(case.run(q, black_box(&input), &mut output).unwrap()));
        let peers = vec![
            peers.returning("argminmax", || black_box(&input[..]).argmax(), value_at),
            peers.returning("rayon and argminmax", in_parallel, |at| value_at(at.unwrap())),
            tbb(case.task, &mut peers, &input, &mut output),
        ];
        Times { ours, floor: floor(Task::Sum, &input, &mut output), peers }
    });
    table.row(&name, 1e9 / case.len as f64, target::<T>(case), times);
}

fn by_ndarray(case: &str) -> String {
    format!("{case}, ndarray")
}

fn fused(table: &mut Table, q: &Queue, len: usize) {
    let names = ["inner product", "norm2"].map(|task| format!("{task}, f32, 2^{}", len.ilog2()));
    if !names.iter().any(|name| table.wants(name)) {
        return;
    }
    let values = data::<f32>(2 * len);
    let (x, y) = values.split_at(len);
    let squares = oracle::dot(x, x);
    check_near(&names[0], q.dot(x, x).unwrap(), squares, OUR_ERROR);
    check_near(&names[1], q.norm2(x).unwrap(), squares.sqrt(), OUR_ERROR);
    let dot = |name: &str, y: &[f32], expected: f64| {
        let peer = || aview1(black_box(x)).dot(&aview1(y));
        check_near(&by_ndarray(name), peer(), expected, PEER_ERROR);
        on_host(|| _ = black_box(peer()))
    };
    let mut row = |name: &str, ours: f64, read: &[f32], peer: (&'static str, f64)| {
        let times = Times { ours, floor: floor(Task::Sum, read, &mut []), peers: vec![peer] };
        table.row(name, 1e9 / len as f64, Target::None, times);
    };
    row(
        &names[0],
        on_host(|| _ = black_box(q.dot(black_box(x), y))),
        &values,
        ("ndarray", dot(&names[0], y, oracle::dot(x, y))),
    );
    row(
        &names[1],
        on_host(|| _ = black_box(q.norm2(black_box(x)))),
        x,
        ("ndarray, which overflows,", dot(&names[1], x, squares)),
    );
}

fn lines(table: &mut Table, q: &Queue, shape: [usize; 2], axis: usize) {
    let names = ["sums", "max_loc", "scans"]
        .map(|task| format!("{task} along {axis}, f32, {} x {}", shape[0], shape[1]));
    if !names.iter().any(|name| table.wants(name)) {
        return;
    }
    let (input, count) = (data::<f32>(shape[0] * shape[1]), shape[1 - axis]);
    let (view, lines) = (ArrayView2::from_shape(shape, &input).unwrap(), q.along(&shape, axis));
    let (mut sums, mut positions, mut output) =
        (vec![0f32; count], vec![0u32; count], input.clone());
    let grid = Grid::along(shape, axis);
    let mut row = |name: &str, measure: &mut dyn FnMut() -> [f64; 3]| {
        let times = in_rounds(|| {
            let [ours, floor, peer] = measure();
            Times { ours, floor, peers: vec![("ndarray", peer)] }
        });
        table.row(name, 1e9 / input.len() as f64, Target::Speedup(2.0), times);
    };
    let read = || floor(Task::Sum, &input, &mut []);

    let sum_axis = || view.sum_axis(Axis(axis));
    row(&names[0], &mut || {
        let ours = on_host(|| lines.sum(black_box(&input), &mut sums).unwrap());
        [ours, read(), on_host(|| _ = black_box(sum_axis()))]
    });
    let expected = grid.sums(&input);
    check(&names[0], &sums, &expected);
    check(&by_ndarray(&names[0]), &sum_axis().to_vec(), &expected);

    let step = |(best, at, next): &(f32, u32, u32), value: &f32| {
        if value > best { (*value, *next, next + 1) } else { (*best, *at, next + 1) }
    };
    let fold_axis = || view.fold_axis(Axis(axis), (f32::NEG_INFINITY, 0, 0), step);
    row(&names[1], &mut || {
        let ours =
            on_host(|| lines.max_loc(black_box(&input), &mut positions, Ties::First).unwrap());
        [ours, read(), on_host(|| _ = black_box(fold_axis()))]
    });
    let expected = grid.positions(&input);
    check(&names[1], &positions, &expected);
    check(&by_ndarray(&names[1]), &fold_axis().map(|best| best.1).to_vec(), &expected);

    let accumulate = |values: &mut [f32]| {
        ArrayViewMut2::from_shape(shape, values)
            .unwrap()
            .accumulate_axis_inplace(Axis(axis), |before, own| *own += *before)
    };
    let expected = grid.scan(&input);
    lines.inclusive_scan(InPlace, &mut output, Sum).unwrap();
    check(&names[2], &output, &expected);
    output.copy_from_slice(&input);
    accumulate(&mut output);
    check(&by_ndarray(&names[2]), &output, &expected);
    row(&names[2], &mut || {
        // Zeros stay finite however often they are summed in place.
        output.fill(0.0);
        let ours = on_host(|| lines.inclusive_scan(InPlace, black_box(&mut output), Sum).unwrap());
        let peer = on_host(|| accumulate(&mut output));
        [ours, floor(Task::Scan, &input, &mut output), peer]
    });
}
