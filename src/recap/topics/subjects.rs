//! Topics and keywords: the words that come back in requests, tasks, commits and file names.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

const MAX_TOPICS: usize = 5;
const MAX_KEYWORDS: usize = 15;
const LONGEST_WORD: usize = 24;
/// Only this many words of a statement are read: a long one is rarely all about its subject.
const WORDS_READ: usize = 60;
const FILE_WEIGHT: u32 = 2;

/// Words that say nothing of a subject: grammar, talk, and what every programming task shares.
const STOP_WORDS: &str = "about above actually after again against ahead all almost already also always and \
    another any anything are around because been before being below best better between big both but can \
    cannot cant could did didnt does doesnt doing done dont down during each either else enough even ever \
    every everything few fine first for from further good had has have having hello her here him his how \
    however ill instead into isnt its itself ive just last later least less let like likely little lot many \
    may maybe might more most much must never new next nor not nothing now off okay old once one only onto \
    other our out over own per please quite rather really right same second she should since some someone \
    something soon sorry still such sure than thank that the their them then there these they thing third \
    this those though three through today together tomorrow too twice two under until upon very via was way \
    well were what whatever when where whether which while who whole whose why will with within without wont \
    would yes yesterday yet you your youre morning \
    add added adding ask back call change changed check come commit continue create created drop explain \
    find finish fix fixed fixing get give going got happen help implement keep know leave look make making \
    mean move need put read remove run running say see seem set show start stop take tell think touch try \
    update updated use used using want work working write writing wrote \
    app chore code feat file folder index init issue lib line main mod problem project redacted forgotten repo \
    spec src step stuff task test tmp util www http https com \
    aber auch auf aus bitte das dass dem den der des die ein eine einen für ich ist mit nicht noch oder sich \
    sie sind und von wenn wie wir avec ces dans est les pas pour que qui sur une con como del esta este las \
    los para por pero una não uma che non для как что это если или при все";

static STOP_STEMS: LazyLock<HashSet<String>> =
    LazyLock::new(|| STOP_WORDS.split_whitespace().map(stem).collect());

/// Each word in lower case, and whether only spaces, `-` or `_` part it from the word before.
/// Identifiers are split.
fn words(text: &str) -> Vec<(String, bool)> {
    let mut found: Vec<(String, bool)> = Vec::new();
    let (mut last, mut runs_on) = (' ', false);
    for c in text.chars().filter(|c| !matches!(c, '\'' | '’')) {
        let is_letter = |c: char| {
            c.is_alphanumeric() || matches!(c, '\u{300}'..='\u{36f}' | '\u{900}'..='\u{963}')
        };
        if !is_letter(c) {
            runs_on &= matches!(c, ' ' | '-' | '_');
        } else {
            let changes_script = (c >= '\u{3000}') != (last >= '\u{3000}');
            if !is_letter(last) || changes_script || (last.is_lowercase() && c.is_uppercase()) {
                if found.len() == WORDS_READ {
                    break;
                }
                found.push((String::new(), std::mem::replace(&mut runs_on, true)));
            }
            found.last_mut().into_iter().for_each(|(word, _)| word.extend(c.to_lowercase()));
        }
        last = c;
    }
    found
}

/// The singular, near enough to tell that two words are one.
fn stem(word: &str) -> String {
    match (word.strip_suffix("ies"), word.strip_suffix('s')) {
        (Some(root), _) if root.len() > 2 => format!("{root}y"),
        (_, Some(root)) if root.len() > 2 && !root.ends_with(['s', 'u', 'i']) => root.to_owned(),
        _ => word.to_owned(),
    }
}

/// The words of a text, in lower case and in the singular.
pub fn stems(text: &str) -> Vec<String> {
    words(text).iter().map(|(word, _)| stem(word)).collect()
}

fn is_meaningful(word: &str) -> bool {
    let digits = word.chars().filter(char::is_ascii_digit).count();
    (3..=LONGEST_WORD).contains(&word.len())
        && digits <= 2
        && !word.starts_with(|c: char| c.is_ascii_digit())
        && !STOP_STEMS.contains(&stem(word))
}

/// A word or a pair of words.
struct Term {
    /// As it was first written.
    shown: String,
    stems: Vec<String>,
    score: u32,
    statements: u32,
}

#[derive(Default)]
struct Terms {
    /// In the order first seen.
    all: Vec<Term>,
    positions: HashMap<Vec<String>, usize>,
}

impl Terms {
    fn read(&mut self, text: &str, weight: u32) {
        let words = words(text);
        let singles = words.iter().map(|(word, _)| vec![word.as_str()]);
        let pairs = words.iter().zip(words.iter().skip(1)).filter(|(_, (_, runs_on))| *runs_on);
        let pairs = pairs.map(|((first, _), (second, _))| vec![first.as_str(), second]);
        let mut seen = HashSet::new();
        for term in singles.chain(pairs).filter(|term| term.iter().all(|word| is_meaningful(word)))
        {
            let stems: Vec<_> = term.iter().map(|word| stem(word)).collect();
            let at = *self.positions.entry(stems.clone()).or_insert_with(|| {
                self.all.push(Term { shown: term.join("-"), stems, score: 0, statements: 0 });
                self.all.len() - 1
            });
            if let Some(known) = self.all.get_mut(at).filter(|_| seen.insert(at)) {
                known.score += weight;
                known.statements += 1;
            }
        }
    }
}

/// Topics and keywords, from weighted statements and the paths of changed files.
pub fn of<'a>(
    said: &[(&str, u32)],
    paths: impl Iterator<Item = &'a str>,
) -> (Vec<String>, Vec<String>) {
    let mut terms = Terms::default();
    said.iter().for_each(|(text, weight)| terms.read(text, *weight));
    let mut folders = HashSet::new();
    for path in paths {
        let mut parts = path.rsplit('/');
        let name = parts.next().and_then(|name| name.split('.').next());
        terms.read(name.unwrap_or_default(), FILE_WEIGHT);
        if let Some(folder) =
            parts.next().filter(|folder| !path.starts_with('/') && folders.insert(*folder))
        {
            terms.read(folder, 1);
        }
    }
    // A pair that recurs names a subject better than either of its words.
    let rank = |term: &Term| match (term.stems.len(), term.statements) {
        (1, _) => term.score * 2,
        (_, 1) => term.score * 2 + 1,
        _ => term.score * 4,
    };
    terms.all.sort_by_key(|term| std::cmp::Reverse(rank(term)));
    let mut topics: Vec<&Term> = Vec::new();
    for term in &terms.all {
        let is_new = |term: &Term| {
            !topics.iter().any(|chosen| chosen.stems.iter().any(|stem| term.stems.contains(stem)))
        };
        if topics.len() < MAX_TOPICS && is_new(term) {
            let is_fuller = |pair: &&Term| {
                pair.stems.len() == 2
                    && pair.statements > 1
                    && term.stems.iter().all(|stem| pair.stems.contains(stem))
                    && is_new(pair)
            };
            let chosen = terms.all.iter().find(is_fuller).unwrap_or(term);
            topics.push(chosen);
        }
    }
    let keywords = terms.all.iter().filter(|term| term.stems.len() == 1).take(MAX_KEYWORDS);
    let shown = |term: &Term| term.shown.clone();
    (topics.into_iter().map(shown).collect(), keywords.map(shown).collect())
}
