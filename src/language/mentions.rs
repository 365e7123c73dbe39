//! Whether a text mentions what a sentence says, judged by the words that they share.

use std::collections::{BTreeSet, HashMap};

use super::terms::Words;

/// An index of a text: the positions, counted in words, at which each term occurs.
pub struct Mentions(HashMap<String, Vec<usize>>);

impl Mentions {
    pub fn of(text: &str) -> Self {
        let words = Words::of(text);
        let mut positions: HashMap<String, Vec<usize>> = HashMap::new();
        for (at, term) in (0..).map_while(|at| words.term(at)).enumerate() {
            positions.entry(term.to_owned()).or_default().push(at);
        }
        Self(positions)
    }

    /// Whether two thirds of the sentence's longer words stand close together in the text.
    pub fn has(&self, sentence: &str) -> bool {
        let words = Words::of(sentence);
        let all: BTreeSet<_> = (0..).map_while(|at| words.term(at)).collect();
        let longer: BTreeSet<_> =
            all.iter().copied().filter(|term| term.len() > 3 || !term.is_ascii()).collect();
        let wanted = if longer.len() < 2 { all } else { longer };
        let positions: Vec<_> = wanted.iter().filter_map(|&term| self.0.get(term)).collect();
        let window = 2 * words.tokens.len() + 10;
        let enough_from = |&start: &usize| {
            let is_near = |positions: &&&Vec<usize>| {
                let next = positions.get(positions.partition_point(|&at| at < start));
                next.is_some_and(|at| at - start < window)
            };
            positions.iter().filter(is_near).count() * 3 >= wanted.len() * 2
        };
        wanted.is_empty() || positions.iter().copied().flatten().any(enough_from)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rewording_counts_and_scattered_words_do_not() {
        let sentence = "Keep the public API unchanged.";
        assert!(Mentions::of("The user wants the public API to stay unchanged.").has(sentence));
        let scattered = format!("Made it public. {} Tests unchanged.", "More. ".repeat(40));
        assert!(!Mentions::of(&scattered).has(sentence));
        assert!(Mentions::of("用户说不要修改数据库。").has("不要修改数据库结构"));
    }
}
