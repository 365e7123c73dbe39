//! The small words of each language. They say nothing of a subject, so a question is searched
//! without them, but they show which language a text is in.

use std::collections::HashMap;
use std::sync::LazyLock;

use rust_stemmers::Algorithm::{self, *};

/// Only this many of a text's first words are read to tell its language.
const WORDS_READ: usize = 60;
/// In prose at least one word in this many is a function word. In code and logs a few are by chance.
const MAX_WORDS_PER_FUNCTION_WORD: usize = 12;

/// The first language wins a tie.
pub(super) const LANGUAGES: [(Algorithm, &str); 14] = [
    (
        English,
        "a about after all also although am an and any are aren as at be because been before being \
         between both but by can come could couldn d did didn do does doesn don each even ever for \
         from get got had has have how i if in instead into is isn it its just ll m many me much my \
         no not of on once only or our out rather re s should so some still t than that the their \
         them then there these they this those though to us ve was wasn we were what when where \
         whether which while who why will with would you your",
    ),
    (
        Spanish,
        "al como cómo con cuál cuando cuándo de del dónde el en es esta este fue la las lo los para \
         pero por que qué se sin sobre su todas todos un una y",
    ),
    (
        French,
        "à au aux avec ce ces cette comment dans de des du en est et il la le les ne nous où par pas \
         pour pourquoi quand que quel quelle qui quoi sont sur tous toutes un une",
    ),
    (
        German,
        "alle auf aus bei bitte das dass dem den der des die ein eine einen für haben ich im ist mit \
         nach nicht oder sind über und vom von wann warum was welche wie wir wo wurde zu zum zur",
    ),
    (
        Portuguese,
        "ao com como da das de do dos é em foi na não nas no nos o onde os para por qual quando que \
         sobre um uma",
    ),
    (
        Italian,
        "abbiamo al alla che come con cosa dei del della delle di dove è gli il la le nel nella non \
         per perché quando sul sulla un una",
    ),
    (
        Dutch,
        "alle dat de een en het hoe met naar niet op van voor waar waarom wanneer wat wij zijn",
    ),
    (Swedish, "alla är att av det en ett för har hur inte med när och på som till vad varför vi"),
    (Danish, "af at det en er et har hvad hvordan hvorfor ikke med og på som til vi"),
    (Norwegian, "å av det en er et har hva hvordan hvorfor ikke med og på som til vi"),
    (Finnish, "ei että ja kaikki kun miksi milloin missä miten mitä mutta oli ovat tämä"),
    (Hungarian, "az egy és hogy hogyan hol meg miért mikor nem vagy"),
    (Romanian, "când ce cu cum de din este în la nu pe pentru să și unde"),
    (Turkish, "bir bu için ile nasıl ne neden nerede tüm ve veya"),
];

/// Russian is told by its script, so its words are only needed for questions.
const RUSSIAN: &str = "а был была были было в во где для до же за зачем и из или к как какая какие \
    какой когда кто ли мы на насчёт не но о об от по почему при про с у что это я";

/// For each word, a bit for each of the [`LANGUAGES`] that has it.
static SPEAKERS: LazyLock<HashMap<&str, u16>> = LazyLock::new(|| {
    let mut speakers: HashMap<_, _> = RUSSIAN.split(' ').map(|word| (word, 1)).collect();
    for (number, (_, words)) in LANGUAGES.iter().enumerate() {
        words.split(' ').for_each(|word| *speakers.entry(word).or_default() |= 1 << number);
    }
    speakers
});

/// The language of a text in Latin letters. English, unless its words show another.
#[derive(Debug, Clone, Copy)]
pub struct Language(usize);

impl Language {
    pub fn of(text: &str) -> Self {
        let (mut counts, mut read) = ([0; LANGUAGES.len()], 0);
        for word in text.split_whitespace().take(WORDS_READ) {
            let speakers = speakers(word);
            (0..)
                .zip(&mut counts)
                .for_each(|(bit, count)| *count += usize::from(speakers >> bit & 1));
            read += 1;
        }
        let best = (0..counts.len()).rev().max_by_key(|&number| counts[number]).unwrap_or(0);
        Self(if counts[best] * MAX_WORDS_PER_FUNCTION_WORD >= read { best } else { 0 })
    }

    /// Whether this is a function word of this language, or of English.
    pub fn has_function_word(self, word: &str) -> bool {
        speakers(word) & (1 | 1 << self.0) != 0
    }

    /// `None` for English.
    pub(super) fn algorithm(self) -> Option<Algorithm> {
        (self.0 > 0).then(|| LANGUAGES[self.0].0)
    }
}

fn speakers(word: &str) -> u16 {
    SPEAKERS.get(word.to_lowercase().as_str()).copied().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_words_tell_the_language() {
        for (text, algorithm) in [
            ("Mueve las tablas al otro servidor", Some(Spanish)),
            ("Die Tabellen sind zu groß", Some(German)),
            ("Let the worker die on a timeout", None),
            ("import os sys json re time math glob csv ast abc enum uuid zlib gzip", None),
            ("", None),
        ] {
            assert_eq!(Language::of(text).algorithm(), algorithm, "{text}");
        }
    }
}
