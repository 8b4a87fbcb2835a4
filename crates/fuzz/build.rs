//! Writes random `op!` bodies, in tables that choose one by number so that each costs one kernel.
//! `SCANFOLD_FUZZ_SEED` and `SCANFOLD_FUZZ_TABLES` give other bodies, and more.

use std::env;
use std::path::PathBuf;

const BODIES: usize = 8;
const INTEGERS: [&str; 6] = ["u8", "i16", "i32", "u32", "i64", "u128"];
const FLOATS: [&str; 2] = ["f32", "f64"];
const NUMBERS: [&str; 8] = ["u8", "i16", "i32", "u32", "i64", "u128", "f32", "f64"];

/// In a form, `@` is an expression of the type itself and `#` one of `u32`. Nothing shows a NaN's sign
/// or payload, or is among the functions that may differ between devices.
const NUMBER_FORMS: &[&str] = &[
    "(@ + @)",
    "(@ - @)",
    "(@ * @)",
    "(@ / @)",
    "(@ % @)",
    "(-@)",
    "@.min(@)",
    "@.max(@)",
    "@.clamp(@, @)",
    "@.abs()",
    "@.signum()",
    "[@, @, @][# as usize]",
    "(@, @).1",
];
const INTEGER_FORMS: &[&str] = &[
    "(@ & @)",
    "(@ | @)",
    "(@ ^ @)",
    "(!@)",
    "(@ << #)",
    "(@ >> #)",
    "@.pow(#)",
    "@.div_euclid(@)",
    "@.rem_euclid(@)",
    "@.saturating_add(@)",
    "@.saturating_sub(@)",
    "@.saturating_mul(@)",
    "@.rotate_left(#)",
    "@.rotate_right(#)",
];
const FLOAT_FORMS: &[&str] = &[
    "@.sqrt()",
    "@.mul_add(@, @)",
    "@.recip()",
    "@.floor()",
    "@.ceil()",
    "@.round()",
    "@.round_ties_even()",
    "@.trunc()",
    "@.fract()",
    "@.powi(3)",
];

struct Writer {
    random: fastrand::Rng,
    /// The variables in scope, and their types.
    variables: Vec<(String, &'static str)>,
}

impl Writer {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn leaf(&mut self, ty: &'static str) -> String {
        let names: Vec<&String> = self
            .variables
            .iter()
            .filter(|variable| variable.1 == ty)
            .map(|variable| &variable.0)
            .collect();
        match self.random.u8(..8) {
            0 => format!("{}{ty}", self.random.u8(..40)),
            1 => format!("{ty}::{}", if self.random.bool() { "MAX" } else { "MIN" }),
            _ => names[self.random.usize(..names.len())].clone(),
        }
    }

    fn expression(&mut self, ty: &'static str, depth: u32) -> String {
        let Some(below) = depth.checked_sub(1) else { return self.leaf(ty) };
        let form = match self.random.u8(..12) {
            0 | 1 => {
                let from = self.pick(&NUMBERS);
                return format!("({} as {ty})", self.expression(from, below));
            }
            2 => {
                let (from, count) = (
                    self.pick(&INTEGERS),
                    self.pick(&["count_ones", "leading_zeros", "trailing_zeros"]),
                );
                return format!("({}.{count}() as {ty})", self.expression(from, below));
            }
            3 => {
                return format!(
                    "(if {} {{ {} }} else {{ {} }})",
                    self.condition(below),
                    self.expression(ty, below),
                    self.expression(ty, below)
                );
            }
            4 => return self.block(ty, below),
            5..=8 => self.pick(NUMBER_FORMS),
            _ => self.pick(if FLOATS.contains(&ty) { FLOAT_FORMS } else { INTEGER_FORMS }),
        };
        // Rust refuses to negate an unsigned literal.
        let form = if form == "(-@)" && ty.starts_with('u') { "@.wrapping_neg()" } else { form };
        let fill = |symbol: char| match symbol {
            '@' => self.expression(ty, below),
            '#' => self.expression("u32", below.min(1)),
            _ => symbol.to_string(),
        };
        form.chars().map(fill).collect()
    }

    fn condition(&mut self, depth: u32) -> String {
        let (ty, test) = (self.pick(&NUMBERS), self.pick(&["==", "!=", "<", "<=", ">", ">="]));
        let own = format!("({} {test} {})", self.expression(ty, depth.min(1)), self.leaf(ty));
        match self.random.u8(..5) {
            0 => format!("({own} && {})", self.condition(0)),
            1 => format!("(!{own} || {})", self.condition(0)),
            _ => own,
        }
    }

    /// A variable that a branch or a loop changes, and that may hide an outer one.
    fn block(&mut self, ty: &'static str, depth: u32) -> String {
        let (name, first, outer) = (
            format!("{}_{ty}", self.pick(&["v", "w"])),
            self.expression(ty, depth),
            self.variables.len(),
        );
        self.variables.push((name.clone(), ty));
        let is_loop = self.random.bool();
        self.variables.extend(is_loop.then(|| ("step".to_owned(), "u32")));
        let change =
            format!("{name} {}= {};", self.pick(&["", "+", "-", "*"]), self.expression(ty, depth));
        let (condition, exit) = (self.condition(depth), self.pick(&["break", "continue"]));
        self.variables.truncate(outer);
        let statement = match is_loop {
            true => format!(
                "for step in {} {{ if {condition} {{ {exit}; }} {change} }}",
                self.pick(&["0..3u32", "(1..=4u32).rev()"])
            ),
            false => format!("if {condition} {{ {change} }}"),
        };
        format!("({{ let mut {name} = {first}; {statement} {name} }})")
    }

    fn table(&mut self) -> String {
        let body = |number: usize| {
            let (integer, float) = (self.pick(&INTEGERS), self.pick(&FLOATS));
            format!(
                "    if body == {number} {{ return ({} as u128, {} as f64); }}\n",
                self.expression(integer, 3),
                self.expression(float, 3)
            )
        };
        let bodies: String = (0..BODIES).map(body).collect();
        format!(
            "check({BODIES}, op!(|(body, (v_u8, v_i16, v_i32, v_u32, v_i64, v_u128, v_f32, v_f64)): (u8, Inputs)| -> (u128, f64) {{\n{bodies}    (0, 0.0)\n}}));\n"
        )
    }
}

fn setting(name: &str, default: u64) -> u64 {
    println!("cargo::rerun-if-env-changed={name}");
    env::var(name).map_or(default, |text| {
        text.trim().parse().unwrap_or_else(|_| panic!("{name} must be a number"))
    })
}

fn main() -> std::io::Result<()> {
    let variables = NUMBERS.map(|ty| (format!("v_{ty}"), ty)).into();
    let mut writer =
        Writer { random: fastrand::Rng::with_seed(setting("SCANFOLD_FUZZ_SEED", 1)), variables };
    let test = |number: u64| format!("#[test]\nfn table_{number}() {{\n{}}}\n", writer.table());
    let tests: String = (0..setting("SCANFOLD_FUZZ_TABLES", 2)).map(test).collect();
    std::fs::write(
        PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets it")).join("tables.rs"),
        tests,
    )
}
