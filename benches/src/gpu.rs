//! The NVIDIA GPU's cases, on buffers. All times are wall times.

use crate::Outcome;
use crate::case::{Case, Task, Value, data};
use crate::oracle::{check, ends};
use crate::sweep::{Sweep, Trial};
use crate::table::{Table, Target, Times};
use crate::timing::time;
use scanfold::{Element, Queue, Result};
use std::ffi::c_void;
use std::fmt::Debug;
use std::hint::black_box;
use std::process::{Command, Stdio};

type Peer = unsafe extern "C" fn(task: Task, number: i32, offset: usize, len: usize);

unsafe extern "C" {
    pub safe fn peer_wait();
    pub fn peer_upload(from: *const c_void, bytes: usize);
    pub safe fn peer_poison(reads_output: bool);
    fn peer_download(to: *mut c_void, from_pinned: bool, start: usize, bytes: usize);
    pub fn floor_copy(host: *mut c_void, bytes: usize, to_host: bool);
    pub fn floor_exchange(from: *const c_void, to: *mut c_void, bytes: usize);
    pub fn floor_run(task: Task, bytes: usize);
    fn toolkit_cub_run(task: Task, number: i32, offset: usize, len: usize);
    #[cfg(newer_cccl)]
    fn newer_cub_run(task: Task, number: i32, offset: usize, len: usize);
    fn thrust_run(task: Task, number: i32, offset: usize, len: usize);
}

const PEERS: &[(&str, Peer)] = &[
    ("CUB", toolkit_cub_run),
    #[cfg(newer_cccl)]
    ("newer CUB", newer_cub_run),
    ("Thrust", thrust_run),
];
pub const GIB: usize = 1 << 30;

struct Bench {
    q: Queue,
    table: Table,
}

fn open() -> Result<(Queue, String)> {
    let q = Queue::open("cuda:0")?.strict();
    let title = q.device().model().split([' ', ',']).take(2).collect::<Vec<&str>>().join(" ");
    Ok((q, title))
}

pub fn run(words: Vec<String>) -> Outcome {
    use Target::{Floor, Speedup};
    use Task::{Difference, DifferenceInPlace, MaxLoc, Scan, Sum};
    let (q, title) = open()?;
    let table = Table::new(&title, &format!("Microseconds, on {}.", q.device().model()), words);
    let mut bench = Bench { table, q };
    bench.table.pytorch = time_pytorch();
    let differences = [(Difference, Floor(1.03)), (DifferenceInPlace, Floor(1.05))];
    let narrow = [(Scan, Floor(1.12)), differences[0], differences[1], (MaxLoc, Floor(1.08))];
    bench.large::<u8>(&narrow)?;
    bench.large::<i16>(&narrow)?;
    bench.large::<i32>(&[
        (Scan, Floor(1.08)),
        differences[0],
        differences[1],
        (Sum, Floor(1.03)),
    ])?;
    bench.large::<i64>(&[(Scan, Floor(1.08))])?;
    bench.large::<f32>(&[(Scan, Floor(1.12)), (Sum, Floor(1.03)), (MaxLoc, Floor(1.08))])?;
    bench.large::<f64>(&[(Scan, Floor(1.12))])?;
    bench.rows::<i32>(&[(Case::new(Scan, 1 << 20), Speedup(1.0 / 0.6))], false)?;
    bench.rows::<f32>(
        &[10, 16, 20].map(|power| (Case::new(Sum, 1 << power), Speedup(1.0 / 0.65))),
        false,
    )?;
    crate::gpu_shapes::run(&bench.q, &mut bench.table)?;

    bench.rows::<i32>(&[(Case::new(Scan, 1 << 20), Target::None)], true)?;
    let odd = |lengths: &[usize]| -> Vec<(Case, Target)> {
        let cases = |task: Task| {
            lengths.iter().map(move |len| (Case::misaligned(task, *len), Target::None))
        };
        [Scan, Difference, Sum].into_iter().flat_map(cases).collect()
    };
    bench.rows::<f32>(&odd(&[1001, 300_007, 12_345_677, 250_000_013]), false)?;
    bench.rows::<u8>(&odd(&[1_000_000_007]), false)?;
    crate::gpu_interop::run(&bench.q, &mut bench.table)
}

pub fn sweep(words: Vec<String>) -> Outcome {
    let (q, title) = open()?;
    let floor = |only_reads: bool, bytes: usize| {
        assert!(bytes <= GIB);
        // SAFETY: the peers' arrays hold that much.
        time(
            || unsafe { floor_run(if only_reads { Task::Sum } else { Task::Scan }, bytes) },
            || peer_wait(),
        )
    };
    let stream = cudarc::driver::CudaContext::new(0)?.default_stream();
    let cudarc = |trial: Trial<'_, f32>| crate::gpu_interop::through_cudarc(&stream, trial);
    Ok(Sweep::new(&title, q, words, &floor).run(Some(("cudarc", &cudarc)))?)
}

/// Runs peers/pytorch.py, if `SCANFOLD_BENCH_PYTHON` names an interpreter that has PyTorch.
fn time_pytorch() -> Vec<(String, f64)> {
    let Some(python) = std::env::var_os("SCANFOLD_BENCH_PYTHON") else { return Vec::new() };
    let mut command = Command::new(python);
    let output = command
        .args(["-c", include_str!("../peers/pytorch.py")])
        .stderr(Stdio::inherit())
        .output()
        .expect("Python starts");
    assert!(output.status.success(), "PyTorch's cases failed");
    let rows = String::from_utf8_lossy(&output.stdout);
    let rows = rows.lines().filter_map(|row| row.split_once('\t'));
    rows.map(|(name, seconds)| (name.to_owned(), seconds.parse().expect("a time"))).collect()
}

/// Element `at` of the peers' pinned memory.
pub fn peer_result<T: Value>(at: usize) -> T {
    let mut value = T::zero();
    // SAFETY: any bits are a number, and the peer checks that it is in range.
    unsafe { peer_download((&raw mut value).cast(), true, at * size_of::<T>(), size_of::<T>()) };
    value
}

/// Checks every `stride`th element of the peers' output, from its `first` on.
///
/// # Safety
/// Any bits must be a valid `T`.
pub unsafe fn check_peer_output<T: Element + PartialEq + Debug>(
    name: &str,
    first: usize,
    stride: usize,
    expected: &[T],
) {
    for end in ends(expected.len()) {
        let (start, len) = (first + end.start * stride, end.len() * stride);
        let mut found = Vec::<T>::with_capacity(len);
        // SAFETY: there is room for `len` elements, which are all written, with bits that the caller
        // allows. The peer checks that they are in range.
        unsafe {
            peer_download(
                found.as_mut_ptr().cast(),
                false,
                start * size_of::<T>(),
                len * size_of::<T>(),
            );
            found.set_len(len);
        }
        let found: Vec<T> = found.into_iter().step_by(stride).collect();
        check(&format!("{name}, in {end:?}"), &found, &expected[end]);
    }
}

/// Checks what a peer has just computed from `input`.
fn check_peer<T: Value>(name: &str, case: &Case, input: &[T], expected: &[T]) {
    match case.task {
        Task::Sum => check(name, &[peer_result::<T>(0)], expected),
        Task::MaxLoc => {
            let at = peer_result::<i64>(1);
            assert_eq!(input.get(at as usize), expected.first(), "{name}: at {at}");
        }
        // SAFETY: any bits are a number.
        _ => unsafe { check_peer_output(name, 3 * case.offset, 1, expected) },
    }
}

impl Bench {
    fn large<T: Value>(&mut self, tasks: &[(Task, Target)]) -> Result<()> {
        let case =
            |(task, target): &(Task, Target)| (Case::new(*task, GIB / size_of::<T>()), *target);
        self.rows::<T>(&tasks.iter().map(case).collect::<Vec<(Case, Target)>>(), false)
    }

    /// With `waiting`, each call is waited for before the next.
    fn rows<T: Value>(&mut self, cases: &[(Case, Target)], waiting: bool) -> Result<()> {
        let name = |case: &Case| case.name::<T>() + if waiting { ", waited for" } else { "" };
        let cases: Vec<&(Case, Target)> =
            cases.iter().filter(|(case, _)| self.table.wants(&name(case))).collect();
        let Some(len) = cases.iter().map(|(case, _)| case.len + 3 * case.offset).max() else {
            return Ok(());
        };
        let values = data::<T>(len);
        let (q, input) = (&self.q, self.q.upload(&values)?);
        let mut output = q.upload(&input)?;
        // SAFETY: the pointer and length are one slice's, and the peer checks that it fits.
        unsafe { peer_upload(values.as_ptr().cast(), size_of_val(&values[..])) };

        let timed = |call: &mut dyn FnMut(), wait: &dyn Fn()| {
            let call = || {
                call();
                if waiting {
                    wait();
                }
            };
            time(call, wait)
        };
        for (case, target) in cases {
            let Case { task, len, offset } = *case;
            let (from, mut to) = (
                input.slice(offset..offset + len)?,
                output.slice_mut(3 * offset..3 * offset + len)?,
            );
            q.copy(from, &mut to)?;
            let values = &values[offset..offset + len];
            let expected = case.expected(values);
            expected.check(&name(case), case.run(q, from, &mut to)?, || to.to_vec().unwrap());
            let ours = timed(&mut || _ = black_box(case.run(q, from, &mut to).unwrap()), &|| {
                q.synchronize().unwrap()
            });
            // SAFETY: the peers' arrays hold the `values` just uploaded, which cover every case.
            let floor =
                timed(&mut || unsafe { floor_run(task, len * size_of::<T>()) }, &|| peer_wait());
            let time_peer = |run: Peer| {
                // SAFETY: as above.
                timed(&mut || unsafe { run(task, T::TYPE, offset, len) }, &|| peer_wait())
            };
            let peers = PEERS.iter().map(|(name, run)| (*name, time_peer(*run))).collect();
            for (peer, run) in PEERS {
                // The copy of the input is where the peer looks only if the case is aligned.
                peer_poison(task == Task::DifferenceInPlace);
                // SAFETY: as above.
                unsafe { run(task, T::TYPE, offset, len) };
                check_peer(&format!("{}, {peer}", name(case)), case, values, expected.values());
            }
            self.table.family = match task {
                Task::Scan => "scan",
                Task::Sum | Task::MaxLoc => "reduce",
                _ => "difference",
            };
            self.table.row(&name(case), 1e6, *target, Times { ours, floor, peers });
        }
        Ok(())
    }
}
