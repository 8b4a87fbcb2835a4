//! The NVIDIA GPU's cases, on buffers. All times are wall times.

use crate::case::{Case, Task, Value, data};
use crate::table::{Table, time};
use scanfold::{Queue, Result};
use std::ffi::c_void;
use std::process::{Command, Stdio};

type Peer = unsafe extern "C" fn(task: Task, number: i32, offset: usize, len: usize);

unsafe extern "C" {
    pub safe fn peer_wait();
    pub fn peer_upload(from: *const c_void, bytes: usize);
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

pub fn run(words: Vec<String>) -> Result<()> {
    use Task::{Difference, DifferenceInPlace, MaxLoc, Scan, Sum};
    let q = Queue::open("cuda:0")?.strict();
    let mut bench = Bench { table: Table::new(&format!("{}, microseconds", q.device()), words), q };
    bench.table.timed_elsewhere = time_pytorch();
    bench.large::<u8>(&[Scan, Difference, DifferenceInPlace])?;
    bench.large::<i16>(&[Scan, Difference, DifferenceInPlace])?;
    bench.large::<i32>(&[Scan, Difference, DifferenceInPlace, Sum])?;
    bench.large::<i64>(&[Scan])?;
    bench.large::<f32>(&[Scan, Sum])?;
    bench.large::<f64>(&[Scan])?;
    bench.rows::<i32>(&[Case::new(Scan, 1 << 20)], false)?;
    bench.rows::<f32>(&[10, 16, 20].map(|power| Case::new(Sum, 1 << power)), false)?;
    bench.table.summarise("the above");
    bench.large::<u8>(&[MaxLoc])?;
    bench.large::<i16>(&[MaxLoc])?;
    bench.large::<f32>(&[MaxLoc])?;
    bench.table.summarise("the above");
    crate::gpu_shapes::run(&bench.q, &mut bench.table)?;

    bench.rows::<i32>(&[Case::new(Scan, 1 << 20)], true)?;
    let odd = |lengths: &[usize]| -> Vec<Case> {
        [Scan, Difference, Sum]
            .iter()
            .flat_map(|task| lengths.iter().map(|len| Case::misaligned(*task, *len)))
            .collect()
    };
    bench.rows::<f32>(&odd(&[1001, 300_007, 12_345_677, 250_000_013]), false)?;
    bench.rows::<u8>(&odd(&[1_000_000_007]), false)
}

/// Runs peers/pytorch.py, if `SCANFOLD_BENCH_PYTHON` names an interpreter that has PyTorch.
fn time_pytorch() -> Vec<(String, String, f64)> {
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
    rows.map(|(name, seconds)| {
        (name.to_owned(), "PyTorch".to_owned(), seconds.parse().expect("a time"))
    })
    .collect()
}

impl Bench {
    fn large<T: Value>(&mut self, tasks: &[Task]) -> Result<()> {
        let cases: Vec<Case> =
            tasks.iter().map(|task| Case::new(*task, GIB / size_of::<T>())).collect();
        self.rows::<T>(&cases, false)
    }

    /// With `waiting`, each call is waited for before the next.
    fn rows<T: Value>(&mut self, cases: &[Case], waiting: bool) -> Result<()> {
        let name = |case: &Case| case.name::<T>() + if waiting { ", waited for" } else { "" };
        let cases: Vec<&Case> = cases.iter().filter(|case| self.table.wants(&name(case))).collect();
        let Some(len) = cases.iter().map(|case| case.len + 3 * case.offset).max() else {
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
        for case in cases {
            let Case { task, len, offset } = *case;
            let (from, mut to) = (
                input.slice(offset..offset + len)?,
                output.slice_mut(3 * offset..3 * offset + len)?,
            );
            let ours =
                timed(&mut || case.run(q, from, &mut to).unwrap(), &|| q.synchronize().unwrap());
            // SAFETY: the peers' arrays hold the `values` just uploaded, which cover every case.
            let floor =
                timed(&mut || unsafe { floor_run(task, len * size_of::<T>()) }, &|| peer_wait());
            let time_peer = |run: Peer| {
                // SAFETY: as above.

                timed(&mut || unsafe { run(task, T::TYPE, offset, len) }, &|| peer_wait())
            };
            let peers = PEERS.iter().map(|(name, run)| (*name, time_peer(*run))).collect();
            self.table.row(&name(case), 1e6, ours, floor, peers);
        }
        Ok(())
    }
}
