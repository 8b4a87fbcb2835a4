//! Random lengths, offsets and values, from a fixed seed.

use crate::support::*;
use proptest::prelude::*;
use scanfold::ops::{Max, Sub, Sum};

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn integers_match_a_loop(scale in 0..19u32, len: usize, init: i16, offsets in (0..40usize, 0..40usize)) {
        let input = data::<i16>(len % (2 << scale));
        for q in queues() {
            check_associative(q, &input, init, Sum, i16::wrapping_add, offsets);
            check_associative(q, &input, init, Max, i16::max, offsets);
            check_differences(q, &input, Sub, i16::wrapping_sub, offsets);
        }
    }

    #[test]
    fn any_floats_sum_to_the_models_bits(input in prop::collection::vec(prop::num::f32::ANY, 0..40), copies in 1..300usize) {
        let input = input.repeat(copies);
        for q in native_queues() {
            assert_same(&q.cumsum(&input).unwrap(), &crate::model::scan(&input, -0.0, false), || format!("{q:?}"));
            check_reduce(q, &input, 1.0, Sum, crate::model::reduce(&input, 1.0), 0);
        }
    }
}
