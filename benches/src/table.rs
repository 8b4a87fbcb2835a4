//! The table of results.

/// No case may be further behind its fastest peer.
const LEAST_SPEEDUP: f64 = 0.97;
/// What stands for a speed-up that would take a case under its floor.
const NEAR_FLOOR: f64 = 1.1;
/// So that one very slow peer cannot carry a mean.
const MOST_COUNTED: f64 = 10.0;

/// What a case must reach, besides keeping up with its peers.
#[derive(Clone, Copy)]
pub enum Target {
    /// It is only shown, and is in no mean.
    None,
    Peers,
    Floor(f64),
    Speedup(f64),
    /// These two replace keeping up: at most so many times the plain loop, or nanoseconds more.
    TimesLoop(f64),
    OverLoop(f64),
}

/// Seconds for one call.
pub struct Times {
    pub ours: f64,
    pub floor: f64,
    pub peers: Vec<(&'static str, f64)>,
}

pub struct Table {
    words: Vec<String>,
    /// The family of each case that has a target, and its speed-up.
    speedups: Vec<(&'static str, f64)>,
    pub family: &'static str,
    /// A case that PyTorch ran in another process, and its seconds.
    pub pytorch: Vec<(String, f64)>,
}

pub fn is_wanted(words: &[String], name: &str) -> bool {
    words.iter().all(|word| word.split('|').any(|choice| name.contains(choice)))
}

/// With three significant digits or more.
pub fn figure(value: f64) -> String {
    format!("{value:.*}", (2.0 - value.log10().floor()).max(0.0) as usize)
}

pub fn title_of(text: &str) -> &str {
    text.lines().next().unwrap_or_default().trim_start_matches("# ")
}

/// The rows that `summarise` wrote.
pub fn means_of(text: &str) -> impl Iterator<Item = (&str, f64)> {
    text.lines().filter_map(|line| {
        let (family, rest) = line.strip_prefix("| **")?.split_once("**")?;
        Some((family, rest.split("**").nth(1)?.parse().ok()?))
    })
}

impl Table {
    pub fn new(title: &str, note: &str, words: Vec<String>) -> Self {
        println!("# {title}\n\n{note}");
        let mut table = Self { words, speedups: Vec::new(), family: "", pytorch: Vec::new() };
        table.section("Cases with a target");
        table
    }

    pub fn section(&mut self, name: &str) {
        println!("\n## {name}\n\n| Case | scanfold | x floor | Fastest peer | Speed-up | Target |");
        println!("|---|--:|--:|---|--:|---|");
    }

    pub fn wants(&self, name: &str) -> bool {
        is_wanted(&self.words, name)
    }

    /// Times are printed multiplied by `scale`.
    pub fn row(
        &mut self,
        name: &str,
        scale: f64,
        target: Target,
        Times { ours, floor, mut peers }: Times,
    ) {
        peers.extend(self.pytorch.iter().filter(|row| row.0 == name).map(|row| ("PyTorch", row.1)));
        let plain = peers.iter().find(|peer| peer.0 == "loop").map_or(0.0, |peer| peer.1);
        let fastest = peers.into_iter().min_by(|a, b| a.1.total_cmp(&b.1));
        // Verdicts follow the figures as they are printed.
        let rounded = |ratio: f64| (ratio * 100.0).round() / 100.0;
        let (ratio, speedup) = (rounded(ours / floor), fastest.map(|peer| rounded(peer.1 / ours)));
        let target = match (target, fastest) {
            (Target::Speedup(least), Some((_, peer)))
                if peer / least < floor && speedup < Some(least) =>
            {
                Target::Floor(NEAR_FLOOR)
            }
            _ => target,
        };
        let (aim, is_met) = match target {
            Target::None => (String::new(), true),
            Target::Peers => (format!("{LEAST_SPEEDUP}x peer"), true),
            Target::Floor(most) => (format!("{most}x floor"), ratio <= most),
            Target::TimesLoop(most) => (format!("{most}x loop"), rounded(ours / plain) <= most),
            Target::OverLoop(most) => (format!("loop + {most} ns"), (ours - plain) * 1e9 <= most),
            Target::Speedup(least) => {
                (format!("{}x peer", rounded(least)), speedup >= Some(rounded(least)))
            }
        };
        let keeps_up = matches!(target, Target::None | Target::TimesLoop(_) | Target::OverLoop(_))
            || speedup.is_none_or(|speedup| speedup >= LEAST_SPEEDUP);
        let is_missed = !(is_met && keeps_up);
        let peer = fastest.map(|(peer, seconds)| {
            format!("{peer} {} | {:.2}", figure(seconds * scale), seconds / ours)
        });
        let (ours, peer, verdict) = (
            figure(ours * scale),
            peer.unwrap_or("|".to_owned()),
            if is_missed { ", missed" } else { "" },
        );
        println!("| {name} | {ours} | {ratio:.2} | {peer} | {aim}{verdict} |");
        self.speedups
            .extend(speedup.filter(|_| !aim.is_empty()).map(|speedup| (self.family, speedup)));
    }

    /// The geometric mean of each family so far, and of all their cases.
    pub fn summarise(&mut self) {
        let speedups = std::mem::take(&mut self.speedups);
        let mut families: Vec<Option<&str>> = Vec::new();
        for family in speedups.iter().map(|case| Some(case.0)).chain(speedups.first().map(|_| None))
        {
            families.extend((!families.contains(&family)).then_some(family));
        }
        for family in families {
            let cases = speedups.iter().filter(|case| family.is_none_or(|family| family == case.0));
            let logarithms: Vec<f64> = cases.map(|case| case.1.min(MOST_COUNTED).ln()).collect();
            let mean = (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp();
            println!(
                "| **{}** | | | mean of {} | **{mean:.2}** | |",
                family.unwrap_or("overall"),
                logarithms.len()
            );
        }
    }
}
