//! Why something could not be built.

use std::fmt;

/// A command that failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attempt {
    /// The command line.
    pub command: String,
    /// How it ended: its exit status, a time-out, or why it did not start.
    pub outcome: String,
    /// What it printed.
    pub output: String,
}

/// A problem, the commands that showed it, and the fix. `Debug` prints the same text as
/// `Display`, so that `unwrap` and `?` in a build script stay readable.
#[derive(Clone, PartialEq, Eq)]
pub struct Refusal {
    /// What is wrong, in one line.
    pub problem: String,
    /// What was run, in order.
    pub attempts: Vec<Attempt>,
    /// What to do.
    pub fix: String,
}

impl Refusal {
    /// A refusal that no command led to.
    pub fn new(problem: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { problem: problem.into(), attempts: Vec::new(), fix: fix.into() }
    }

    /// Adds the commands that showed the problem.
    #[must_use]
    pub fn after(mut self, attempts: impl IntoIterator<Item = Attempt>) -> Self {
        self.attempts.extend(attempts);
        self
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.problem)?;
        for attempt in &self.attempts {
            writeln!(f, "tried: {}\n  {}", attempt.command, attempt.outcome)?;
            for line in attempt.output.lines() {
                writeln!(f, "  | {line}")?;
            }
        }
        write!(f, "fix: {}", self.fix)
    }
}

impl fmt::Debug for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Refusal {}
