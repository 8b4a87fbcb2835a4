//! Times the CPU's peers, and checks what they compute.

use crate::case::{Answer, Value};
use crate::cpu::on_host;
use crate::oracle::{check, ends};
use std::collections::HashSet;
use std::hint::black_box;

/// One case's peers. Each is checked by one more call, after it is first timed.
pub struct Peers<'a, T> {
    case: &'a str,
    pub expected: &'a [T],
    checked: HashSet<&'static str>,
}

impl<'a, T: Value> Peers<'a, T> {
    pub fn new(case: &'a str, expected: &'a Answer<T>) -> Self {
        Self { case, expected: expected.values(), checked: HashSet::new() }
    }

    /// An `output` that is shorter than the expected values leaves out their first.
    pub fn writing(
        &mut self,
        peer: &'static str,
        output: &mut [T],
        call: impl Fn(&mut [T]),
    ) -> (&'static str, f64) {
        let seconds = on_host(|| call(output));
        if self.checked.insert(peer) {
            // The output still holds an earlier contestant's results.
            ends(output.len()).for_each(|end| output[end].fill(T::from_small(i8::MIN)));
            call(output);
            self.check(peer, output, &self.expected[self.expected.len() - output.len()..]);
        }
        (peer, seconds)
    }

    pub fn returning<R>(
        &mut self,
        peer: &'static str,
        call: impl Fn() -> R,
        value: impl FnOnce(R) -> T,
    ) -> (&'static str, f64) {
        let seconds = on_host(|| _ = black_box(call()));
        if self.checked.insert(peer) {
            self.check(peer, &[value(call())], self.expected);
        }
        (peer, seconds)
    }

    /// A scan into a new vector. It is so slow that a long input is checked by scanning its start.
    pub fn collecting(
        &mut self,
        peer: &'static str,
        input: &[T],
        call: impl Fn(&[T]) -> Vec<T>,
    ) -> (&'static str, f64) {
        let seconds = on_host(|| _ = black_box(call(input)));
        if self.checked.insert(peer) {
            let len = input.len().min(1 << 23);
            self.check(peer, &call(&input[..len]), &self.expected[..len]);
        }
        (peer, seconds)
    }

    fn check(&self, peer: &str, found: &[T], expected: &[T]) {
        let name = format!("{}, {peer}", self.case);
        assert_eq!(found.len(), expected.len(), "{name}");
        for end in ends(expected.len()) {
            check(&format!("{name}, in {end:?}"), &found[end.clone()], &expected[end]);
        }
    }
}
