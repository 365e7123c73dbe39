//! Finds the cue words of a sentence, which hint at what it does: forbid, prefer, report and so on.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::lists::*;

/// The lists that a word is in, one bit each.
type Flags = u32;

const BIND: Flags = 1;
const LIMIT: Flags = 1 << 1;
const PREFER: Flags = 1 << 2;
const HINT: Flags = 1 << 3;
const REPORT: Flags = 1 << 4;
const DOUBT: Flags = 1 << 5;
const NEGATE: Flags = 1 << 6;
const RETRACT: Flags = 1 << 7;
const TASK: Flags = 1 << 8;
const ASK: Flags = 1 << 9;
const LEAD_IN: Flags = 1 << 10;
const CHORE: Flags = 1 << 11;
const CHORE_WORD: Flags = 1 << 12;
const SPEAK: Flags = 1 << 13;
const ADDRESS: Flags = 1 << 14;
const PROPOSE: Flags = 1 << 15;
const LOOK_AHEAD: Flags = 1 << 16;
const CONCLUDE: Flags = 1 << 17;
const UNDO: Flags = 1 << 18;
const GIVE_UP: Flags = 1 << 19;
const EXPLAIN: Flags = 1 << 20;
const ASSENT: Flags = 1 << 21;
const FILLER: Flags = 1 << 22;
const PERMIT: Flags = 1 << 23;
const ADMIT: Flags = 1 << 24;
const CONDITION: Flags = 1 << 25;
const HOLD_OFF: Flags = 1 << 26;
const ABSOLUTE: Flags = 1 << 27;
const NARRATE: Flags = 1 << 28;
const MAX_PHRASE_WORDS: usize = 3;

type Lexicon = HashMap<&'static str, Flags, xxhash_rust::xxh3::Xxh3DefaultBuilder>;

static WORDS: LazyLock<Lexicon> = LazyLock::new(|| {
    let lists = [
        (BINDS, BIND),
        (LIMITS, LIMIT),
        (PREFERS, PREFER),
        (HINTS, HINT),
        (REPORTS, REPORT),
        (DOUBTS, DOUBT),
        (NEGATES, NEGATE),
        (RETRACTS, RETRACT),
        (TASKS, TASK),
        (ASKS, ASK),
        (LEAD_INS, LEAD_IN),
        (CHORES, CHORE),
        (CHORE_WORDS, CHORE_WORD),
        (SPEAKER, SPEAK),
        (ADDRESSES, ADDRESS),
        (PROPOSES, PROPOSE),
        (LOOKS_AHEAD, LOOK_AHEAD),
        (CONCLUDES, CONCLUDE),
        (UNDOES, UNDO),
        (GIVES_UP, GIVE_UP),
        (EXPLAINS, EXPLAIN),
        (ASSENTS, ASSENT),
        (FILLERS, FILLER),
        (PERMITS, PERMIT),
        (ADMITS, ADMIT),
        (ABSOLUTES, ABSOLUTE | LIMIT),
        (NARRATES, NARRATE),
        (CONDITIONS, CONDITION),
        (HOLDS_OFF, HOLD_OFF),
    ];
    let mut words = Lexicon::with_capacity_and_hasher(896, Default::default());
    for (list, flag) in lists {
        list.split_ascii_whitespace().for_each(|word| *words.entry(word).or_default() |= flag);
    }
    words
});

/// Which kinds of cue word a sentence has. The word lists describe each kind.
#[derive(Debug, Clone, Copy, Default)]
pub struct Cues {
    pub binds: bool,
    /// It binds, and cannot be a mere description: "keep the old name", "it must not block".
    pub commands: bool,
    pub is_absolute: bool,
    pub prefers: bool,
    /// It opens with the preference: "use tabs", "can we use the logger".
    pub opens_with_preference: bool,
    pub hints: bool,
    pub reports: bool,
    pub doubts: bool,
    pub negates: bool,
    pub retracts: bool,
    /// It only asks what would follow if something were so.
    pub supposes: bool,
    pub permits: bool,
    pub admits: bool,
    /// It opens by asking for one piece of work.
    pub sets_task: bool,
    /// A further clause after the task says how to do it: "commit, and sign it with the team's key".
    pub has_rider: bool,
    /// It forbids edits only for the moment.
    pub holds_off: bool,
    /// It speaks of committing or pushing, whatever else it says.
    pub names_chore: bool,
    /// It opens as a question does.
    pub asks: bool,
    /// It has "I", "we" or "you", which pasted text seldom has.
    pub is_personal: bool,
    pub is_first_person: bool,
    pub narrates: bool,
    pub proposes: bool,
    pub looks_ahead: bool,
    pub concludes: bool,
    /// It speaks of undoing, whether of the agent's work or in the product.
    pub undoes: bool,
    pub gives_up: bool,
    pub explains: bool,
    /// Nothing but agreement, "go on" or thanks.
    pub is_acknowledgement: bool,
    /// Nothing but "go on" or thanks.
    pub is_filler: bool,
    /// Nothing but a request to commit, push or the like.
    pub is_chore: bool,
}

impl Cues {
    /// Whether a word in lower case is in any of the lists.
    pub fn is_cue(word: &str) -> bool {
        WORDS.contains_key(word)
    }

    pub fn of(sentence: &str) -> Self {
        let (joined, words) = joined_words(sentence);
        // The flags of all words, of those that open a clause, and of the sentence's first word.
        let (mut found, mut clause_openings, mut opening) = (0, 0, None);
        let (mut is_acknowledgement, mut is_chore) = (true, true);
        let (mut opens_clause, mut asks, mut has_rider, mut is_for_now) =
            (true, false, false, false);
        let text = |at: usize| &joined[words[at].start..words[at].end];
        for (at, word) in words.iter().enumerate() {
            let flags_to = |last: &Word| WORDS.get(&joined[word.start..last.end]).copied();
            let own = flags_to(word).unwrap_or(0);
            let phrases = words[at + 1..].iter().take(MAX_PHRASE_WORDS - 1).filter_map(flags_to);
            let flags = phrases.fold(own, |all, flags| all | flags);
            found |= flags;
            is_acknowledgement &= own & (ASSENT | FILLER) != 0;
            is_chore &= own & (ASSENT | FILLER | CHORE | CHORE_WORD) != 0;
            opens_clause |= word.follows_pause;
            let ends_clause = words.get(at + 1).is_none_or(|next| next.follows_pause);
            is_for_now |= ends_clause && matches!(text(at), "yet" | "anything");
            if opens_clause && own & LEAD_IN == 0 {
                let before = at.checked_sub(1).map_or("", text);
                // Whatever follows "let's" is something to do.
                let is_task =
                    own & CHORE != 0 || (before == "lets" && flags & (PREFER | LIMIT) == 0);
                let flags = if is_task { flags | TASK } else { flags };
                has_rider |=
                    opening.is_some() && before == "and" && flags & (TASK | ASK | SPEAK) == 0;
                clause_openings |= if flags & DOUBT == 0 { flags } else { 0 };
                asks |= opening.is_none() && flags & ASK != 0;
                opening.get_or_insert(flags);
                opens_clause = false;
            }
        }
        if joined.chars().any(|c| c >= '\u{e00}') {
            is_acknowledgement |= joined.len() < 80 && is_run_of_fillers(&joined);
            let lists = [
                (BINDS_INSIDE, BIND),
                (PREFERS_INSIDE, PREFER),
                (NEGATES_INSIDE, NEGATE),
                (RETRACTS_INSIDE, RETRACT),
                (GIVES_UP_INSIDE, GIVE_UP),
                (EXPLAINS_INSIDE, EXPLAIN),
            ];
            for (list, flag) in lists {
                if list.split_ascii_whitespace().any(|cue| joined.contains(cue)) {
                    found |= flag;
                }
            }
        }
        let has = |flag| found & flag != 0;
        let opening = opening.unwrap_or(0);
        let supposes = joined.starts_with("if_") && super::is_question(sentence);
        Self {
            binds: has(BIND | LIMIT | CONDITION),
            commands: has(BIND) || clause_openings & LIMIT != 0,
            is_absolute: has(ABSOLUTE),
            narrates: has(NARRATE),
            prefers: has(PREFER),
            opens_with_preference: opening & PREFER != 0 && opening & RETRACT == 0,
            hints: has(HINT),
            reports: has(REPORT | DOUBT),
            doubts: has(DOUBT),
            negates: has(NEGATE),
            retracts: has(RETRACT) && !supposes,
            supposes,
            permits: has(PERMIT),
            admits: has(ADMIT),
            sets_task: opening & TASK != 0 && opening & BIND == 0,
            asks,
            has_rider,
            holds_off: has(HOLD_OFF) && is_for_now,
            names_chore: has(CHORE),
            is_personal: has(SPEAK | ADDRESS),
            is_first_person: has(SPEAK),
            proposes: has(PROPOSE),
            looks_ahead: has(LOOK_AHEAD),
            concludes: has(CONCLUDE),
            undoes: has(UNDO),
            gives_up: has(GIVE_UP) || (has(UNDO) && has(SPEAK)),
            explains: has(EXPLAIN),
            is_acknowledgement,
            is_filler: is_acknowledgement && !has(ASSENT),
            is_chore: is_chore && has(CHORE),
        }
    }
}

/// A word's byte range in the text that [`joined_words`] returns.
struct Word {
    start: usize,
    end: usize,
    /// Punctuation that ends a clause stands before it.
    follows_pause: bool,
}

/// The words in lower case, each followed by `_`.
fn joined_words(sentence: &str) -> (String, Vec<Word>) {
    let (mut joined, mut words) = (String::with_capacity(sentence.len() + 1), Vec::new());
    let (mut start, mut follows_pause, mut previous) = (0, false, ' ');
    for c in sentence.chars().filter(|c| !matches!(c, '\'' | '’')).chain([' ']) {
        if c.is_alphanumeric() {
            joined.extend(c.to_lowercase());
        } else {
            if start < joined.len() {
                let follows_pause = std::mem::take(&mut follows_pause);
                words.push(Word { start, end: joined.len(), follows_pause });
                joined.push('_');
                start = joined.len();
            }
            follows_pause |= c.is_whitespace() && ",;:.!-–—".contains(previous);
        }
        previous = c;
    }
    (joined, words)
}

fn is_run_of_fillers(mut rest: &str) -> bool {
    let pieces =
        || [FILLERS, ASSENTS, PARTICLES, "_"].into_iter().flat_map(str::split_ascii_whitespace);
    while let Some(shorter) =
        pieces().filter_map(|piece| rest.strip_prefix(piece)).min_by_key(|rest| rest.len())
    {
        rest = shorter;
    }
    rest.is_empty()
}
