//! Architecture lists, as people and other tools write them.

use crate::{Environment, Refusal, split_list};

/// One item of a list.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Item<A> {
    /// Those of the GPUs in this machine, or the default list if it has none.
    Native,
    /// The default list.
    Common,
    Named(A),
}

/// Reads the first of `settings` that is set; with none, the list is `native`.
pub(super) fn requested<A>(
    env: &Environment,
    settings: &[&str],
    examples: &str,
    parse: impl Fn(&str) -> Option<A>,
) -> Result<Vec<Item<A>>, Refusal> {
    let (setting, list) = env.first_setting(settings).unwrap_or_default();
    let mut items: Vec<Item<A>> = Vec::new();
    for word in split_list(&list) {
        items.push(match word.as_str() {
            "native" | "auto" => Item::Native,
            "all" | "all-major" | "common" => Item::Common,
            _ => Item::Named(parse(&word).ok_or_else(|| {
                let problem = format!("{setting} has an unknown architecture, {word:?}");
                Refusal::new(
                    problem,
                    format!("list them like {examples}, or write `native` or `all`"),
                )
            })?),
        });
    }
    Ok(if items.is_empty() { vec![Item::Native] } else { items })
}

/// Expands the items into a sorted list without repeats.
pub(super) fn expand<A: Ord>(
    items: Vec<Item<A>>,
    native: impl Fn() -> Vec<A>,
    common: impl Fn() -> Vec<A>,
) -> Vec<A> {
    let expanded = items.into_iter().flat_map(|item| match item {
        Item::Native => Some(native()).filter(|found| !found.is_empty()).unwrap_or_else(&common),
        Item::Common => common(),
        Item::Named(architecture) => vec![architecture],
    });
    expanded.collect::<std::collections::BTreeSet<A>>().into_iter().collect()
}
