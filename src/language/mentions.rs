//! Whether a text, such as the host's summary, already says something.

use std::collections::{BTreeSet, HashMap};

use xxhash_rust::xxh3::{Xxh3DefaultBuilder, xxh3_64};

use super::terms::Words;
use super::words::Cues;

/// Words that a rewording adds and drops freely.
const FUNCTION_WORDS: &str = "a an the this that these those it its i we you me us my our your is are was be been \
    do does can could would will should shall to of in on at for with from by as and or but so if then than also \
    just please let lets s t d m ll re ve ok okay yes think want like some there here now";

/// A text, indexed by the positions at which each of its terms occurs.
pub struct Mentions<'a> {
    text: &'a str,
    words: Words,
    positions: HashMap<u64, Vec<usize>, Xxh3DefaultBuilder>,
    function_words: BTreeSet<String>,
}

impl<'a> Mentions<'a> {
    pub fn of(text: &'a str) -> Self {
        let words = Words::of(text);
        let mut positions = HashMap::<_, Vec<_>, _>::default();
        for (at, term) in terms(&words).enumerate() {
            positions.entry(xxh3_64(term.as_bytes())).or_default().push(at);
        }
        let function_words = terms(&Words::of(FUNCTION_WORDS)).map(str::to_owned).collect();
        Self { text, words, positions, function_words }
    }

    /// Whether the text says what the sentence does, in its words or nearly: two thirds of them
    /// stand close together. Half of a rule or a decision is another rule, so there all words count.
    /// A prohibition must be one in the text too.
    pub fn has(&self, sentence: &str) -> bool {
        let words = Words::of(sentence);
        let is_content = |term: &&str| !self.function_words.contains(*term);
        let mut wanted: BTreeSet<_> = terms(&words).filter(is_content).collect();
        if wanted.len() < 2 {
            wanted.extend(terms(&words));
        }
        let most = (2 * wanted.len()).div_ceil(3);
        let positions: Vec<_> = wanted
            .iter()
            .filter_map(|term| self.positions.get(&xxh3_64(term.as_bytes())))
            .collect();
        if positions.len() < most {
            return false;
        }
        let cues = Cues::of(sentence);
        let is_firm = cues.binds || cues.prefers || cues.retracts;
        let needed = if is_firm { wanted.len() } else { most };
        let window = 2 * words.tokens.len() + 4;
        let is_enough_from = |&start: &usize| {
            let near = positions.iter().filter_map(|positions| {
                let next = positions.get(positions.partition_point(|&at| at < start))?;
                (next - start < window).then_some(*next)
            });
            let (count, end) = near.fold((0, start), |(count, end), at| (count + 1, end.max(at)));
            count >= needed && (!cues.negates || Cues::of(self.between(start, end)).negates)
        };
        wanted.is_empty() || positions.iter().copied().flatten().any(is_enough_from)
    }

    /// Whether the text has a name or a command as it is, and not as part of a longer one.
    pub fn has_exactly(&self, name: &str) -> bool {
        let is_inside = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-');
        self.text.match_indices(name).any(|(at, _)| {
            let after = &self.text[at + name.len()..];
            let after = after.strip_prefix(['.', ':', '/']).unwrap_or(after);
            !self.text[..at].ends_with(is_inside) && !after.starts_with(is_inside)
        })
    }

    /// Whether the text names a file, by enough of its path to tell it from the `others`.
    pub fn has_file(&self, path: &str, others: &[&str]) -> bool {
        let is_unique = |end: &&str| {
            let ends_so = |other: &&str| std::path::Path::new(other).ends_with(end);
            !others.iter().filter(|other| **other != path && other.ends_with(end)).any(ends_so)
        };
        let mut ends = path.rmatch_indices('/').map(|(at, _)| &path[at + 1..]);
        self.has_exactly(ends.find(is_unique).unwrap_or(path))
    }

    /// The text from a few words before one position to another.
    fn between(&self, start: usize, end: usize) -> &str {
        let tokens = &self.words.tokens;
        &self.text[tokens[start.saturating_sub(3)].source.start..tokens[end].source.end]
    }
}

fn terms(words: &Words) -> impl Iterator<Item = &str> {
    (0..).map_while(|at| words.term(at))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rewording_counts_and_scattered_words_do_not() {
        let sentence = "Add a search box to the orders page.";
        assert!(Mentions::of("The user asked for a search box on the orders page.").has(sentence));
        let scattered = format!("Added a box. {} The orders page.", "More. ".repeat(40));
        assert!(!Mentions::of(&scattered).has(sentence));
        assert!(Mentions::of("用户说不要修改数据库。").has("不要修改数据库"));
    }

    #[test]
    fn half_of_a_rule_or_its_opposite_does_not_count() {
        let rule = "Never deploy on Fridays or before a v2 backup.";
        assert!(Mentions::of("Rule: never deploy on a Friday, or before the v2 backup.").has(rule));
        assert!(!Mentions::of("Rule: never deploy on a Friday, or before the backup.").has(rule));
        assert!(
            !Mentions::of("The cache is shared between workers.").has("The cache is not shared.")
        );
    }

    #[test]
    fn a_name_counts_only_whole() {
        let text = Mentions::of("Ran `make test:unit` after editing api/mod.rs and my_lib.rs.");
        assert!(text.has_exactly("make test:unit") && !text.has_exactly("make test"));
        let files = ["src/api/mod.rs", "src/db/mod.rs", "src/lib.rs"];
        assert_eq!(files.map(|file| text.has_file(file, &files)), [true, false, false]);
    }
}
