//! Nothing hangs or goes wrong when threads, pools or processes compete.

use crate::support::*;
use rayon::prelude::*;
use scanfold::ops::{Sub, Sum};
use scanfold::{InPlace, Queue};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Barrier};
use std::time::Duration;

fn scan_ones(q: &Queue, len: usize) {
    let mut buffer = q.upload(vec![1u32; len]).unwrap();
    q.inclusive_scan(InPlace, &mut buffer, Sum).unwrap();
    assert!(buffer.to_vec().unwrap().into_iter().eq(1..=len as u32), "{q:?}");
    q.adjacent_difference(InPlace, &mut buffer, Sub).unwrap();
    assert_eq!(q.sum(&buffer).unwrap(), len as u32, "{q:?}");
}

#[test]
fn threads_share_a_queue() {
    for q in queues() {
        std::thread::scope(|scope| {
            for thread in 0..8 {
                scope.spawn(move || {
                    (0..8).for_each(|run| scan_ones(q, noise(thread * 8 + run) as usize % 600_000))
                });
            }
        });
    }
}

#[test]
fn calls_nest_in_an_oversubscribed_pool() {
    pool(32).install(|| {
        (0..40).into_par_iter().for_each(|run| scan_ones(&Queue::cpu(), (4 << 20) + run))
    });
}

#[test]
fn a_blocked_pool_does_not_stall_a_call() {
    let (pool, barrier) = (pool(3), Arc::new(Barrier::new(3)));
    for _ in 0..2 {
        let barrier = Arc::clone(&barrier);
        pool.spawn(move || (0..2).for_each(|_| _ = barrier.wait()));
    }
    pool.install(|| {
        barrier.wait();
        scan_ones(&Queue::cpu(), 4 << 20);
        barrier.wait();
    });
}

#[test]
fn a_caller_may_hold_a_lock_that_other_jobs_want() {
    let shared = std::sync::Mutex::new(vec![0u32; 4 << 20]);
    pool(16).install(|| {
        (0..400).into_par_iter().for_each(|_| {
            assert_eq!(Queue::cpu().sum(&*shared.lock().unwrap()), Ok(0));
        });
    });
}

/// The others must leave their chunks, and come back to them.
#[test]
fn a_sleeping_thread_changes_no_result() {
    let has_slept = AtomicBool::new(false);
    let add = |a: u32, b: u32| {
        if !has_slept.load(Ordering::Relaxed) && !has_slept.swap(true, Ordering::Relaxed) {
            std::thread::sleep(Duration::from_millis(100));
        }
        a + b
    };
    let sums = pool(8).install(|| Queue::cpu().scanned(vec![1; 2_000_000], add)).unwrap();
    assert!(sums.into_iter().eq(1..=2_000_000));
}

#[test]
fn an_operator_may_call_rayon() {
    let calls = AtomicUsize::new(0);
    let add = |a: u32, b: u32| {
        if calls.fetch_add(1, Ordering::Relaxed).is_multiple_of(20_000) {
            rayon::broadcast(|_| rayon::join(|| (), || ()));
        }
        a + b
    };
    pool(4).install(|| {
        assert!(Queue::cpu().scanned(vec![1; 500_000], add).unwrap().into_iter().eq(1..=500_000));
        assert_eq!(Queue::cpu().reduce(vec![1; 500_000], 0, add).unwrap(), 500_000);
    });
}

#[test]
fn an_operators_panic_reaches_the_caller() {
    let q = Queue::cpu();
    for poisoned in [1, 400_000, 999_999] {
        let mut values = vec![0u32; 1_000_000];
        values[poisoned] = 1;
        let op = |a: u32, b: u32| {
            if b == 1 { std::panic::resume_unwind(Box::new("poisoned")) } else { a }
        };
        let outcome = pool(8).install(|| {
            catch_unwind(AssertUnwindSafe(|| q.inclusive_scan(InPlace, &mut values, op)))
        });
        assert_eq!(outcome.unwrap_err().downcast_ref(), Some(&"poisoned"));
    }
    scan_ones(&q, 1_000_000);
}

#[test]
fn several_processes_share_a_device() {
    if std::env::var_os("SCANFOLD_TEST_CHILD").is_some() {
        return (0..3).for_each(|_| scan_ones(&queues()[0], 1 << 25));
    }
    let spawn = |_| {
        let mut command = std::process::Command::new(std::env::current_exe().unwrap());
        command.args(["--exact", "concurrency::several_processes_share_a_device"]);
        command
            .env("SCANFOLD_TEST_CHILD", "1")
            .env("SCANFOLD_TEST_DEVICES", queues()[0].device().id());
        command.stdout(std::process::Stdio::piped()).spawn().unwrap()
    };
    for child in [0; 3].map(spawn) {
        let output = child.wait_with_output().unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
    }
}
