//! Devices, data, and the check that most tests share.

use proptest::test_runner::{Config, RngSeed};
use scanfold::ops::{Associative, Operator};
use scanfold::{Buffer, Element, InPlace, Queue, Slice, SliceMut};
use std::fmt::Debug;
use std::sync::LazyLock;

pub fn queues() -> &'static [Queue] {
    static QUEUES: LazyLock<Vec<Queue>> = LazyLock::new(|| {
        let names: Vec<String> = match std::env::var("SCANFOLD_TEST_DEVICES") {
            Ok(list) => list.split_whitespace().map(str::to_owned).collect(),
            Err(_) => scanfold::report()
                .devices
                .into_iter()
                .filter(|d| d.status.is_ok())
                .map(|d| d.id)
                .collect(),
        };
        assert!(!names.is_empty(), "SCANFOLD_TEST_DEVICES names no device");
        names
            .iter()
            .map(|name| Queue::open(name).unwrap_or_else(|e| panic!("{e}")).strict())
            .collect()
    });
    &QUEUES
}

/// A vendor's library has float bits of its own.
pub fn native_queues() -> impl Iterator<Item = &'static Queue> {
    queues().iter().filter(|q| q.device().id().starts_with(q.device().backend()))
}

/// For kernels that are compiled at run time, which takes SYCL seconds for each: one queue for each
/// device and width.
pub fn compiling_queues() -> impl Iterator<Item = &'static Queue> {
    let has_twin = |q: &Queue| {
        let twin = q.device().id().strip_suffix(",two-pass");
        queues().iter().any(|other| Some(other.device().id()) == twin)
    };
    native_queues().filter(move |q| !has_twin(q))
}

/// A queue on the same device that copies host slices even if it could use them where they are.
pub fn discrete(q: &Queue) -> Queue {
    let option = if q.device().backend() == "cpu" { "" } else { ",discrete" };
    Queue::open(&format!("{}{option}", q.device().id())).unwrap().strict()
}

/// A queue on the same device that lets closures fall back.
pub fn lenient(q: &Queue) -> Queue {
    Queue::open(q.device().id()).unwrap()
}

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

pub fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}

/// SplitMix64's output for a position.
pub fn noise(at: u64) -> u64 {
    let x = at.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

/// Both signs and twelve binades, so that nearly every addition rounds.
pub fn rough(at: usize) -> f64 {
    let bits = noise(at as u64);
    (bits as i64 as f64 / 2f64.powi(63)) * 2f64.powi((bits % 12) as i32)
}

pub trait Value: Element + Debug + PartialOrd {
    /// Any value of an integer. For a float, a small whole number, so that sums are exact.
    fn from_noise(noise: u64) -> Self;
    fn bits(self) -> u64;
}

macro_rules! values {
    ($($t:ty),* => |$n:ident| $from:expr, |$v:ident| $bits:expr) => {$(
        impl Value for $t {
            fn from_noise($n: u64) -> Self { $from }
            fn bits(self) -> u64 { let $v = self; $bits as u64 }
        }
    )*};
}
values!(u8, i8, u16, i16, u32, i32, u64, i64, usize, isize => |n| n as Self, |v| v);
values!(f32, f64 => |n| (n % 201) as Self - 100.0, |v| (if v.is_nan() { 1 } else { v.to_bits() }));
values!(bool => |n| n & 1 == 1, |v| v);
values!(u128 => |n| u128::from(n) << 64 | u128::from(noise(n)), |v| (v as u64 ^ noise((v >> 64) as u64)));

impl<A: Value, B: Value> Value for (A, B) {
    fn from_noise(bits: u64) -> Self {
        (A::from_noise(bits), B::from_noise(noise(bits)))
    }

    fn bits(self) -> u64 {
        noise(self.0.bits()) ^ self.1.bits()
    }
}

impl<T: Value, const N: usize> Value for [T; N] {
    fn from_noise(bits: u64) -> Self {
        std::array::from_fn(|at| T::from_noise(noise(bits.wrapping_add(at as u64))))
    }

    fn bits(self) -> u64 {
        self.iter().fold(0, |hash, value| noise(hash) ^ value.bits())
    }
}

pub fn data<T: Value>(len: usize) -> Vec<T> {
    (0..len as u64).map(|at| T::from_noise(noise(at + len as u64))).collect()
}

#[track_caller]
pub fn assert_same<T: Value>(found: &[T], expected: &[T], context: impl FnOnce() -> String) {
    assert_eq!(found.len(), expected.len());
    if let Some(at) = found.iter().zip(expected).position(|(a, b)| a.bits() != b.bits()) {
        panic!("{}: element {at} is {:?}, not {:?}", context(), found[at], expected[at]);
    }
}

/// How far the input and output are from their buffers' starts.
pub type Offsets = (usize, usize);

pub type Call<'a, T> = &'a dyn Fn(Option<Slice<'_, T>>, SliceMut<'_, T>) -> scanfold::Result<()>;

/// Runs `call` out of place and in place, into poisoned memory between guard elements.
pub fn check_rewrite<T: Value>(
    q: &Queue,
    name: &str,
    input: &[T],
    expected: &[T],
    (from, to): Offsets,
    call: Call<'_, T>,
) {
    let len = input.len();
    let framed = |offset: usize, values: &[T]| {
        let guards = data::<T>(offset + 70);
        [&guards[..offset], values, &guards[offset..]].concat()
    };
    let context = |how: &str| {
        format!(
            "{name} {how} on {}, {len} x {}, offsets {from} and {to}",
            q.device().id(),
            std::any::type_name::<T>()
        )
    };
    let source = q.upload(framed(from, input)).unwrap();
    let mut target =
        q.upload(framed(to, &vec![T::from_noise(0xa5a5_a5a5_a5a5_a5a5); len])).unwrap();
    let expected = framed(to, expected);

    call(Some(source.slice(from..from + len).unwrap()), target.slice_mut(to..to + len).unwrap())
        .unwrap();
    assert_same(&target.to_vec().unwrap(), &expected, || context("out of place"));
    q.copy(input, target.slice_mut(to..to + len).unwrap()).unwrap();
    call(None, target.slice_mut(to..to + len).unwrap()).unwrap();
    assert_same(&target.to_vec().unwrap(), &expected, || context("in place"));
}

macro_rules! either {
    ($q:ident.$method:ident($($argument:expr),*)) => {
        &|input, output| match input {
            Some(input) => $q.$method(input, output, $($argument),*),
            None => $q.$method(InPlace, output, $($argument),*),
        }
    };
}
pub(crate) use either;

/// Checks the three scans against the inclusive results without and with `init`, and the exclusive.
pub fn check_scans<T: Value>(
    q: &Queue,
    input: &[T],
    init: T,
    op: impl Associative<T> + Copy,
    expected: [&[T]; 3],
    offsets: Offsets,
) {
    check_rewrite(q, "inclusive scan", input, expected[0], offsets, either!(q.inclusive_scan(op)));
    check_rewrite(
        q,
        "scan from init",
        input,
        expected[1],
        offsets,
        either!(q.inclusive_scan_from(init, op)),
    );
    check_rewrite(
        q,
        "exclusive scan",
        input,
        expected[2],
        offsets,
        either!(q.exclusive_scan(init, op)),
    );
}

pub fn check_reduce<T: Value>(
    q: &Queue,
    input: &[T],
    init: T,
    op: impl Associative<T>,
    expected: T,
    offset: usize,
) {
    let buffer = q.upload([&data(offset), input, &data(70)].concat()).unwrap();
    let found = q.reduce(buffer.slice(offset..offset + input.len()).unwrap(), init, op).unwrap();
    assert_same(&[found], &[expected], || {
        format!(
            "reduce on {}, {} x {}, offset {offset}",
            q.device().id(),
            input.len(),
            std::any::type_name::<T>()
        )
    });
}

/// Checks scans and reduce against a plain loop over `naive`.
pub fn check_associative<T: Value>(
    q: &Queue,
    input: &[T],
    init: T,
    op: impl Associative<T> + Copy,
    naive: fn(T, T) -> T,
    offsets: Offsets,
) {
    let running = |values: &[T]| {
        let mut totals = values.to_vec();
        (1..totals.len()).for_each(|at| totals[at] = naive(totals[at - 1], totals[at]));
        totals
    };
    let (len, seeded) = (input.len(), running(&[&[init], input].concat()));
    check_scans(q, input, init, op, [&running(input), &seeded[1..], &seeded[..len]], offsets);
    check_reduce(q, input, init, op, seeded[len], offsets.0);
}

pub fn check_differences<T: Value>(
    q: &Queue,
    input: &[T],
    op: impl Operator<T> + Copy,
    naive: fn(T, T) -> T,
    offsets: Offsets,
) {
    let expected = |step: isize| -> Vec<T> {
        let result = |at: usize| {
            input
                .get(at.wrapping_add_signed(step))
                .map_or(input[at], |other| naive(input[at], *other))
        };
        (0..input.len()).map(result).collect()
    };
    check_rewrite(
        q,
        "left difference",
        input,
        &expected(-1),
        offsets,
        either!(q.adjacent_difference(op)),
    );
    check_rewrite(
        q,
        "right difference",
        input,
        &expected(1),
        offsets,
        either!(q.adjacent_difference_right(op)),
    );
}

/// Lengths on and beside each power of two of bytes up to `largest`: every vector, row, page, span,
/// tile and chunk is one.
pub fn boundary_lengths<T>(largest: usize) -> Vec<usize> {
    let powers = (4..=largest.ilog2()).map(|power| (1usize << power) / size_of::<T>());
    let mut lengths: Vec<usize> =
        powers.flat_map(|len| [len - 1, len, len + 1]).chain([0, 1, 2, 3]).collect();
    lengths.extend([1500, 13_000, 200_000].map(|bytes| bytes / size_of::<T>()));
    lengths
}

pub fn ones<T: Element>(q: &Queue, len: usize, one: T) -> Buffer<T> {
    let (mut buffer, piece) = (q.zeros(len).unwrap(), q.upload(vec![one; 1 << 24]).unwrap());
    for start in (0..len).step_by(piece.len()) {
        let count = piece.len().min(len - start);
        q.copy(piece.slice(..count).unwrap(), buffer.slice_mut(start..start + count).unwrap())
            .unwrap();
    }
    buffer
}
