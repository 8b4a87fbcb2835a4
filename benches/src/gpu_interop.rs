//! What a call costs on cudarc's slices, and how fast host slices cross the bus.

use crate::Outcome;
use crate::case::{Case, Task, data};
use crate::gpu::{GIB, floor_copy, floor_exchange};
use crate::sweep::Trial;
use crate::table::{Table, Target, Times};
use crate::timing::time;
use cudarc::driver::{CudaContext, CudaStream};
use scanfold::Queue;
use std::hint::black_box;
use std::sync::Arc;

pub fn run(q: &Queue, table: &mut Table) -> Outcome {
    table.section("Host slices, against copies of pinned memory, both ways at once for a scan");
    for task in [Task::Sum, Task::Scan] {
        for len in [1_000_003, 5_000_011, GIB / 4] {
            host_slices(q, table, Case::new(task, len))?;
        }
    }
    table.section("cudarc's slices, against the same call on buffers");
    let context = CudaContext::new(0)?;
    overhead(table, "default stream", &context.default_stream())?;
    let stream = context.new_stream()?;
    overhead(table, "new stream", &stream)?;
    // SAFETY: from here on, each slice is used on one stream.
    unsafe { context.disable_event_tracking() };
    overhead(table, "new stream without event tracking", &stream)
}

fn host_slices(q: &Queue, table: &mut Table, case: Case) -> Outcome {
    let names = ["pinned", "pageable"].map(|memory| format!("{}, {memory}", case.name::<f32>()));
    if !names.iter().any(|name| table.wants(name)) {
        return Ok(());
    }
    let (mut values, mut output) = (data::<f32>(case.len), vec![1f32; case.len]);
    let (mut pinned, expected) =
        ([q.pinned(case.len)?, q.pinned(case.len)?], case.expected(&values));
    pinned[0].copy_from_slice(&values);
    let copy = |host: &mut [f32], to_host: bool| {
        // SAFETY: the pointer and length are one slice's, which fits the peers' arrays.
        time(|| unsafe { floor_copy(host.as_mut_ptr().cast(), size_of_val(host), to_host) }, || ())
    };
    let [pinned_input, pinned_output] = &mut pinned;
    // SAFETY: both slices have that many bytes, which fit the peers' arrays.
    let exchange = || unsafe {
        floor_exchange(
            pinned_input.as_ptr().cast(),
            pinned_output.as_mut_ptr().cast(),
            4 * case.len,
        )
    };
    let floor =
        if case.task.only_reads() { copy(&mut pinned[0], false) } else { time(exchange, || ()) };
    let [pinned_input, pinned_output] = &mut pinned;
    for (name, (input, output)) in names
        .iter()
        .zip([(&mut pinned_input[..], &mut pinned_output[..]), (&mut values, &mut output)])
    {
        expected.check(name, case.run(q, &*input, &mut *output)?, || output.to_vec());
        let ours = time(|| _ = black_box(case.run(q, &*input, &mut *output).unwrap()), || ());
        let plain =
            copy(input, false) + if case.task.only_reads() { 0.0 } else { copy(output, true) };
        table.row(
            name,
            1e6,
            Target::None,
            Times { ours, floor, peers: vec![("plain copies", plain)] },
        );
    }
    Ok(())
}

fn overhead(table: &mut Table, setting: &str, stream: &Arc<CudaStream>) -> Outcome {
    let (q, values) = (Queue::from_cudarc(stream)?, data::<f32>(1001));
    for case in [Task::Scan, Task::Sum].map(|task| Case::new(task, values.len())) {
        let name = format!("{}, cudarc, {setting}", case.name::<f32>());
        if table.wants(&name) {
            let (x, mut y) = (q.upload(&values)?, q.upload(&values)?);
            let (from, mut to) = (stream.clone_htod(&values)?, stream.clone_htod(&values)?);
            case.expected(&values)
                .check(&name, case.run(&q, &from, &mut to)?, || stream.clone_dtoh(&to).unwrap());
            let wait = || q.synchronize().unwrap();
            // The two take turns, because launches drift by more than they differ.
            let mut rounds: [Vec<f64>; 2] = Default::default();
            for _ in 0..5 {
                rounds[0].push(time(|| _ = black_box(case.run(&q, &from, &mut to).unwrap()), wait));
                rounds[1].push(time(|| _ = black_box(case.run(&q, &x, &mut y).unwrap()), wait));
            }
            let [ours, floor] = rounds.map(|times| times.into_iter().fold(f64::INFINITY, f64::min));
            table.row(
                &name,
                1e6,
                Target::None,
                Times { ours, floor, peers: vec![("buffers", floor)] },
            );
        }
    }
    Ok(())
}

pub fn through_cudarc(stream: &Arc<CudaStream>, trial: Trial<'_, f32>) -> f64 {
    let Trial { name, case, values, expected } = trial;
    let q = Queue::from_cudarc(stream).unwrap();
    let (from, mut to) =
        (stream.clone_htod(values).unwrap(), stream.alloc_zeros::<f32>(values.len()).unwrap());
    let (seconds, found) = crate::sweep::timed(&q, || case.run(&q, &from, &mut to));
    expected.check(name, found, || stream.clone_dtoh(&to).unwrap());
    seconds
}
