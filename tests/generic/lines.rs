//! Axes, segments and keys, against a plain loop over each line.

use crate::extrema::{EDGES, naive_loc, naive_val, stretches};
use crate::support::*;
use proptest::prelude::*;
use scanfold::lines::Division;
use scanfold::ops::{Associative, Max, Sub, Sum};
use scanfold::{Error, InPlace, Lines, Queue, Ties, masked, op, strided, unravel};

/// The positions of each line's elements.
type Members = Vec<Vec<usize>>;

fn members_along(shape: &[usize], axis: usize) -> Members {
    let (blocks, width) =
        (shape[..axis].iter().product::<usize>(), shape[axis + 1..].iter().product::<usize>());
    let line = |line: usize| {
        (0..shape[axis])
            .map(|row| (line / width * shape[axis] + row) * width + line % width)
            .collect()
    };
    (0..blocks * width).map(line).collect()
}

fn members_between(offsets: &[u32]) -> Members {
    offsets.array_windows().map(|&[start, end]| (start as usize..end as usize).collect()).collect()
}

/// An affine map in 16-bit halves: four bytes, and it does not commute.
fn then() -> impl Associative<u32> + Copy {
    op!(|a: u32, b: u32| (a * b & 0xffff) | ((a >> 16) * b + (b >> 16)) << 16)
}

fn naive_then(a: u32, b: u32) -> u32 {
    let [a0, a1, b0, b1] = [a as u16, (a >> 16) as u16, b as u16, (b >> 16) as u16];
    u32::from(a0.wrapping_mul(b0)) | u32::from(a1.wrapping_mul(b0).wrapping_add(b1)) << 16
}

const INIT: u32 = 0x0005_0003;

/// `reduced` are the lines of a reduction, and `swept` those of a scan.
fn check_lines<D: Division>(
    q: &Queue,
    lines: Lines<'_, D>,
    reduced: &Members,
    swept: &Members,
    name: &str,
) {
    let len = swept.iter().map(Vec::len).sum();
    let input: Vec<u32> = data::<u32>(len).iter().map(|map| map | 1).collect();
    let offsets = (len % 3, len % 2);
    let buffer = q.upload([&data(offsets.0), &input[..]].concat()).unwrap();
    let mut totals = q.upload(data::<u32>(reduced.len() + 2)).unwrap();
    let mut expected = totals.to_vec().unwrap();
    for (total, line) in expected[1..].iter_mut().zip(reduced) {
        *total = line.iter().fold(INIT, |total, at| naive_then(total, input[*at]));
    }
    lines
        .reduce(
            buffer.slice(offsets.0..).unwrap(),
            totals.slice_mut(1..=reduced.len()).unwrap(),
            INIT,
            then(),
        )
        .unwrap();
    assert_same(&totals.to_vec().unwrap(), &expected, || format!("reduce of {name} on {q:?}"));

    let [mut inclusive, mut exclusive, mut left, mut right] =
        std::array::from_fn(|_| input.clone());
    for line in swept {
        for &[before, at] in line.array_windows() {
            inclusive[at] = naive_then(inclusive[before], input[at]);
            left[at] = input[at].wrapping_sub(input[before]);
            right[before] = input[before].wrapping_sub(input[at]);
        }
        line.iter().fold(INIT, |total, at| {
            naive_then(total, std::mem::replace(&mut exclusive[*at], total))
        });
    }
    let check = |what: &str, expected: &[u32], call: Call<'_, u32>| {
        check_rewrite(q, &format!("{what} of {name}"), &input, expected, offsets, call)
    };
    check("inclusive scan", &inclusive, either!(lines.inclusive_scan(then())));
    check("exclusive scan", &exclusive, either!(lines.exclusive_scan(INIT, then())));
    check("left difference", &left, either!(lines.adjacent_difference(Sub)));
    let mut found = input.clone();
    lines.adjacent_difference_right(InPlace, &mut found, Sub).unwrap();
    assert_same(&found, &right, || format!("right difference of {name} on {q:?}"));
}

#[test]
fn every_axis_of_many_shapes() {
    let shapes: &[&[usize]] = &[
        &[0],
        &[1],
        &[3, 0, 2],
        &[1, 1, 1],
        &[5, 1, 3],
        &[2, 3, 4, 5],
        &[700, 2],
        &[333, 3],
        &[9000, 4],
        &[257, 7],
        &[100, 31],
        &[64, 33],
        &[3, 130, 17],
        &[300, 256],
        &[9, 4099],
        &[3, 11_264],
        &[2, 70_001],
        &[1_100_000],
        &[2, 40_000, 5],
        &[1500, 1030],
        &[2, 30_001, 36],
        &[40_001, 63],
        &[40, 2050, 2],
        &[2, 24_001, 67],
    ];
    for shape in shapes {
        for axis in 0..shape.len() {
            let members = members_along(shape, axis);
            for q in compiling_queues() {
                check_lines(
                    q,
                    q.along(shape, axis),
                    &members,
                    &members,
                    &format!("{shape:?} along {axis}"),
                );
            }
        }
    }
}

fn offset_lists() -> Vec<Vec<u32>> {
    let from_lengths = |count: u64, length: &dyn Fn(u64) -> u64| {
        let mut offsets = vec![0];
        (0..count).for_each(|at| offsets.push(offsets[at as usize] + length(at) as u32));
        offsets
    };
    vec![
        vec![0],
        vec![0, 0, 0],
        vec![0, 1],
        from_lengths(50_000, &|_| 1),
        from_lengths(30_000, &|at| noise(at) % 9),
        from_lengths(300, &|at| 1 << (noise(at) % 16) >> 1),
        from_lengths(100_000, &|at| if at == 60_000 { 900_000 } else { 0 }),
        from_lengths(20, &|_| 11_248),
    ]
}

#[test]
fn segments_of_any_lengths() {
    for offsets in offset_lists() {
        for (before, after) in [(0, 0), (5, 3)] {
            let offsets: Vec<u32> = offsets.iter().map(|offset| offset + before).collect();
            let covering = [&[0], &offsets[..], &[offsets[offsets.len() - 1] + after]].concat();
            let (reduced, swept) = (members_between(&offsets), members_between(&covering));
            for q in compiling_queues() {
                let on_device = q.upload(&offsets).unwrap();
                check_lines(
                    q,
                    q.segments(&on_device),
                    &reduced,
                    &swept,
                    &format!("{} segments after {before}", reduced.len()),
                );
            }
        }
    }
}

/// The CPU reads past the end of a short segment, and must leave out what it finds there.
#[test]
fn built_in_operators_on_segments_of_each_short_length() {
    let mut offsets = vec![0];
    for len in (0..530).flat_map(|len| [len, len % 19]) {
        offsets.push(offsets[offsets.len() - 1] + len);
    }
    let (members, bytes) =
        (members_between(&offsets), data::<u8>(offsets[offsets.len() - 1] as usize));
    let doubles: Vec<f64> = bytes.iter().map(|byte| f64::from(*byte)).collect();
    let edges: Vec<f32> =
        bytes.iter().map(|byte| EDGES[usize::from(*byte) % EDGES.len()]).collect();
    for q in compiling_queues() {
        let (segments, count) = (q.segments(&offsets), members.len());
        let (mut wrapped, mut sums, mut least) = (data(count), data(count), data(count));
        segments.sum(&bytes, &mut wrapped).unwrap();
        segments.sum(&doubles, &mut sums).unwrap();
        segments.min_val(&edges, &mut least).unwrap();
        for (index, line) in members.iter().enumerate() {
            let sum: f64 = line.iter().map(|at| doubles[*at]).sum();
            let own: Vec<f32> = line.iter().map(|at| edges[*at]).collect();
            let expected = naive_val(&own, |_| true, false).unwrap_or(f32::INFINITY);
            assert_eq!(
                (wrapped[index], sums[index], least[index].bits()),
                (sum as u64 as u8, sum, expected.bits()),
                "{} elements on {q:?}",
                line.len()
            );
        }
    }
}

#[test]
fn runs_of_keys() {
    for offsets in offset_lists() {
        let members: Members =
            members_between(&offsets).into_iter().filter(|line| !line.is_empty()).collect();
        let keys: Vec<u16> = members
            .iter()
            .enumerate()
            .flat_map(|(run, line)| vec![run as u16 % 3; line.len()])
            .collect();
        for q in compiling_queues() {
            check_lines(q, q.by_key(&keys), &members, &members, &format!("{} runs", members.len()));
        }
    }
}

/// A tile of these has fewer words of heads than a warp has lanes.
#[test]
fn wide_elements_in_segments_and_runs() {
    let offsets = [0u32, 2, 2, 700, 701, 3000];
    let members = members_between(&offsets);
    let keys: Vec<u8> =
        members.iter().zip(0..).flat_map(|(line, run)| vec![run; line.len()]).collect();
    let input = data::<[u32; 12]>(keys.len());
    let mut running = input.clone();
    for &[before, at] in members.iter().flat_map(|line| line.array_windows()) {
        running[at] = running[at].max(running[before]);
    }
    let greatest: Vec<_> =
        members.iter().map(|line| line.last().map_or([0; 12], |at| running[*at])).collect();
    for q in compiling_queues() {
        let (mut reduced, mut scanned) = (data(members.len()), input.clone());
        q.segments(&offsets).reduce(&input, &mut reduced, [0; 12], Max).unwrap();
        assert_same(&reduced, &greatest, || format!("segments on {q:?}"));
        q.by_key(&keys).inclusive_scan(InPlace, &mut scanned, Max).unwrap();
        assert_same(&scanned, &running, || format!("runs on {q:?}"));
    }
}

/// More tiles than a GPU has blocks at once.
#[test]
fn lines_in_many_tiles() {
    let mut offsets = vec![0];
    while let end @ ..8_000_000 = offsets[offsets.len() - 1] {
        offsets.push(end + (1 << (noise(end.into()) % 17)));
    }
    let members = members_between(&offsets);
    let keys: Vec<u16> =
        members.iter().zip(0..).flat_map(|(line, run)| vec![run; line.len()]).collect();
    let rows = members_along(&[3, 2_700_001], 1);
    for q in compiling_queues() {
        check_lines(q, q.segments(&offsets), &members, &members, "segments");
        check_lines(q, q.by_key(&keys), &members, &members, "runs");
        check_lines(q, q.along(&[3, 2_700_001], 1), &rows, &rows, "rows");
    }
}

#[test]
fn a_reduction_by_key_gives_keys_and_their_count() {
    let keys = [f32::NAN, f32::NAN, 0.0, -0.0, 7.0];
    for q in compiling_queues() {
        let (mut unique, mut sums) = ([9.0; 4], [9u64; 4]);
        let lines = q.by_key(&keys);
        let short =
            lines.reduce_with_keys(&[1, 2, 3, 4, 5], &mut unique[..2], &mut sums[..2], 10, Sum);
        assert_eq!((short, sums), (Err(Error::LineCount { lines: 3, output: 2 }), [9; 4]));
        assert_eq!(
            lines.reduce_with_keys(&[1, 2, 3, 4, 5], &mut unique[..], &mut sums[..], 10, Sum),
            Ok(3)
        );
        assert_eq!(
            (unique[0].is_nan(), &unique[1..], sums),
            (true, &[0.0, 7.0, 9.0][..], [13, 17, 15, 9])
        );
    }
}

#[test]
fn sums_and_positions_of_bytes_and_doubles() {
    for shape in [
        [300, 5],
        [40, 1000],
        [3, 50_001],
        [20_000, 16],
        [70_001, 3],
        [3000, 131],
        [900, 96],
        [2000, 32],
        [2000, 17],
    ] {
        let bytes = data::<u8>(shape[0] * shape[1]);
        let doubles: Vec<f64> = bytes.iter().map(|byte| f64::from(*byte)).collect();
        for axis in 0..2 {
            let members = members_along(&shape, axis);
            let expected: Vec<f64> =
                members.iter().map(|line| line.iter().map(|at| doubles[*at]).sum()).collect();
            let last_greatest: Vec<u32> = members
                .iter()
                .map(|line| (0..line.len()).max_by_key(|at| bytes[line[*at]]).unwrap() as u32)
                .collect();
            let mut running = doubles.clone();
            members
                .iter()
                .flat_map(|line| line.array_windows())
                .for_each(|&[before, at]| running[at] += running[before]);
            for q in compiling_queues() {
                let (mut low_bytes, mut scanned) = (vec![0u8; members.len()], doubles.clone());
                q.along(&shape, axis).sum(&bytes, &mut low_bytes).unwrap();
                assert!(
                    low_bytes.iter().zip(&expected).all(|(found, sum)| *found == *sum as u64 as u8),
                    "{q:?}, {shape:?}, {axis}"
                );
                let mut low_running = bytes.clone();
                q.along(&shape, axis).inclusive_scan(InPlace, &mut low_running, Sum).unwrap();
                let wrapped: Vec<u8> = running.iter().map(|sum| *sum as u64 as u8).collect();
                assert_same(&low_running, &wrapped, || format!("{q:?}, {shape:?}, {axis}"));
                let mut at = vec![0u32; members.len()];
                q.along(&shape, axis).max_loc(&bytes, &mut at, Ties::Last).unwrap();
                assert_same(&at, &last_greatest, || format!("{q:?}, {shape:?}, {axis}"));
                q.along(&shape, axis).inclusive_scan(InPlace, &mut scanned, Sum).unwrap();
                assert_same(&scanned, &running, || format!("{q:?}, {shape:?}, {axis}"));
            }
        }
    }
}

fn check_extrema<D: Division>(
    lines: Lines<'_, D>,
    members: &Members,
    values: &[f32],
    keep: &[bool],
    ties: Ties,
) {
    let (mut at, mut found, mut least) =
        (vec![0u32; members.len()], vec![0f32; members.len()], vec![0f32; members.len()]);
    lines.max_loc_val(masked(values, keep), &mut at, &mut found, ties).unwrap();
    lines.min_val(masked(values, keep), &mut least).unwrap();
    for (index, line) in members.iter().enumerate() {
        let (own, kept) =
            (line.iter().map(|at| values[*at]).collect::<Vec<_>>(), |at: usize| keep[line[at]]);
        let expected = naive_loc(&own, kept, true, ties)
            .map_or((u32::MAX, f32::NEG_INFINITY), |at| (at as u32, own[at]));
        assert_eq!((at[index], found[index].bits()), (expected.0, expected.1.bits()));
        assert_eq!(
            least[index].bits(),
            naive_val(&own, kept, false).unwrap_or(f32::INFINITY).bits()
        );
    }
}

#[test]
fn positions_down_a_few_long_columns() {
    for width in [2, 4, 15] {
        let (shape, values) = ([150_001, width], data::<f32>(150_001 * width));
        let (keep, members) = (data::<bool>(values.len()), members_along(&shape, 0));
        for (q, ties) in compiling_queues().flat_map(|q| [(q, Ties::First), (q, Ties::Last)]) {
            check_extrema(q.along(&shape, 0), &members, &values, &keep, ties);
            let mut at = vec![0u32; width];
            q.along(&shape, 0).max_loc(&values, &mut at, ties).unwrap();
            for (found, line) in at.iter().zip(&members) {
                let own: Vec<f32> = line.iter().map(|at| values[*at]).collect();
                assert_eq!(Some(*found as usize), naive_loc(&own, |_| true, true, ties));
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn extrema_of_edge_values(
        shape in prop::collection::vec(prop_oneof![0..3usize, 0..40usize], 1..4),
        axis in any::<prop::sample::Index>(),
        (pattern, flags) in stretches(90),
        last in any::<bool>(),
    ) {
        let (axis, ties, len) = (axis.index(shape.len()), if last { Ties::Last } else { Ties::First }, shape.iter().product());
        let values: Vec<f32> = pattern.iter().copied().chain([2.0]).cycle().take(len).collect();
        let keep: Vec<bool> = flags.iter().copied().chain([false]).cycle().take(len).collect();
        let members = members_along(&shape, axis);
        let offsets: Vec<u32> = (0..=8).map(|step| (len * (step * step / 9) / 7) as u32).collect();
        for q in compiling_queues() {
            check_extrema(q.along(&shape, axis), &members, &values, &keep, ties);
            check_extrema(q.segments(&offsets), &members_between(&offsets), &values, &keep, ties);

            let mut at = vec![0i16; members.len()];
            q.along(&shape, axis).min_loc(&values, &mut at, ties).unwrap();
            let position = |line: &Vec<usize>| naive_loc(&line.iter().map(|at| values[*at]).collect::<Vec<_>>(), |_| true, false, ties);
            prop_assert_eq!(at, members.iter().map(|line| position(line).map_or(i16::MAX, |at| at as i16)).collect::<Vec<_>>());
        }
    }
}

#[test]
fn norms_and_ranges_of_lines() {
    for q in compiling_queues() {
        let mut norms = [0.0; 3];
        q.segments(&[0u32, 2, 2, 4])
            .norm2([3e200f64, 4e200, f64::NAN, f64::INFINITY], &mut norms)
            .unwrap();
        assert!(
            (norms[0] / 5e200 - 1.0).abs() < 4e-16 && norms[1..] == [0.0, f64::INFINITY],
            "{q:?}: {norms:?}"
        );
        let (mut least, mut greatest) = ([0; 2], [0; 2]);
        q.along(&[3, 2], 0).min_max_val([4, 1, -2, 8, 9, 5], &mut least, &mut greatest).unwrap();
        assert_eq!((least, greatest), ([-2, 1], [9, 8]));
        let (values, keep) =
            ([4, 1, -2, 8, 9, 5, 3], [true, false, false, true, false, true, false]);
        let segments = q.segments(&[0u32, 6, 7]);
        segments.min_max_val(masked(&values, &keep), &mut least, &mut greatest).unwrap();
        assert_eq!((least, greatest), ([4, i32::MAX], [8, i32::MIN]));
    }
    let (q, mut norms) = (Queue::cpu(), [0f32; 2]);
    q.along(&[2, 3], 1)
        .norm2(
            masked(&[3e30, 7.0, 4e30, 1.0, 1.0, 1.0], &[true, false, true, false, false, false]),
            &mut norms,
        )
        .unwrap();
    assert_eq!(norms, [5e30, 0.0]);
}

#[test]
fn other_layouts() {
    let values: Vec<u32> = (0..24).collect();
    for q in compiling_queues() {
        // Column-major 2 x 3 x 4 with its middle axis reversed, seen row-major.
        let view = strided(&values, &[2, 3, 4], &[1, -2, 6]).unwrap();
        let mut tops = [0; 8];
        q.along(&[2, 3, 4], 1).max_val(view, &mut tops).unwrap();
        assert_eq!(tops, [4, 10, 16, 22, 5, 11, 17, 23]);
    }
    let (q, mut tops) = (Queue::cpu(), [0; 8]);
    q.along(&[2, 3, 4], 1).column_major().reduce(&values, &mut tops, 0, Max).unwrap();
    assert_eq!(tops, [4, 5, 10, 11, 16, 17, 22, 23]);
    assert_eq!(unravel(23, &[2, 3, 4]), Ok([1, 2, 3]));
    assert_eq!(unravel(5, &[2, 3][..]), Ok(vec![1, 2]));
    for (shape, strides) in
        [(&[2, 3][..], &[1][..]), (&[2, 13], &[12, 1]), (&[2, 2], &[isize::MIN, isize::MAX])]
    {
        assert!(matches!(strided(&values, shape, strides), Err(Error::Shape(_))), "{shape:?}");
    }
}

#[test]
fn mistakes_are_errors_before_any_write() {
    for q in queues() {
        let (input, mut output) = ([1u32; 6], [7u32; 2]);
        for (shape, axis) in [(&[2, 3][..], 2), (&[2, 4], 1), (&[], 0), (&[usize::MAX, 2, 3], 1)] {
            assert!(
                matches!(q.along(shape, axis).sum(input, &mut output), Err(Error::Shape(_))),
                "{shape:?}"
            );
        }
        assert_eq!(
            q.along(&[2, 3], 0).sum(input, &mut output),
            Err(Error::LineCount { lines: 3, output: 2 })
        );
        assert_eq!(
            q.along(&[2, 3], 1).sum(masked(&input, &[true; 5]), &mut output),
            Err(Error::InputsDiffer { first: 6, other: 5 })
        );
        assert_eq!(
            q.by_key(&[1u8; 5]).sum(input, &mut output),
            Err(Error::InputsDiffer { first: 6, other: 5 })
        );
        for offsets in [[0, 4, 3], [0, 3, 7], [-1, 2, 6], [-3, -2, -1]] {
            assert_eq!(q.segments(&offsets).sum(input, &mut output), Err(Error::BadOffsets));
        }
        assert!(matches!(q.segments(&[0u8; 0]).sum(input, &mut output), Err(Error::Shape(_))));
        let endless = q.segments(&[0u8, 1, 2]).sum(scanfold::constant(1, usize::MAX), &mut output);
        assert!(matches!(endless, Err(Error::TooLong { .. })));
        assert_eq!(output, [7; 2]);
        let narrow = q.segments(&[0u32, 5, 300]).max_loc([0u8; 300], &mut [0u8; 2], Ties::First);
        assert_eq!(narrow, Err(Error::IndexTooSmall { index: "u8", len: 295 }));
    }
}

#[test]
fn bad_offsets_on_a_device_are_reported_and_write_nothing_outside() {
    let input = data::<u32>(100_000);
    for name in compiling_queues().map(|q| q.device().id()) {
        // A queue of its own, since the error goes to the next call on it that waits.
        let q = Queue::open(name).unwrap().strict();
        for (at, wrong) in [
            (0, 50),
            (1, 0xffff_ffff),
            (9000, 7),
            (12_345, 99_999),
            (20_000, 100_001),
            (usize::MAX, 0),
        ] {
            let mut offsets: Vec<u32> = (0..=20_000).map(|step| 5 * step).collect();
            match offsets.get_mut(at) {
                Some(offset) => *offset = wrong,
                None => offsets = data(20_001),
            }
            let (offsets, mut output) =
                (q.upload(&offsets).unwrap(), q.zeros::<u32>(100_002).unwrap());
            let reduced = q.segments(&offsets).reduce(
                &input,
                output.slice_mut(1..20_001).unwrap(),
                INIT,
                then(),
            );
            assert_eq!(reduced.and(q.synchronize()), Err(Error::BadOffsets), "{q:?}, {at}");
            let scanned = q.segments(&offsets).inclusive_scan(
                &input,
                output.slice_mut(1..100_001).unwrap(),
                then(),
            );
            assert_eq!(scanned.and(output.to_vec()), Err(Error::BadOffsets), "{q:?}, {at}");
            let output = output.to_vec().unwrap();
            assert_eq!((output[0], output[100_001]), (0, 0));
            assert_eq!(q.segments(&offsets).validated().is_ok(), at == 20_000);
        }
    }
}
