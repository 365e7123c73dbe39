//! Chooses the sentences of earlier prompts that may still apply.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use crate::briefing::given::Given;
use crate::language::priority::{self, FILLER, Priority, SPARE};
use crate::language::words::{self, Cues, Force, ReferentKind};
use crate::recap::{EventRef, Request};

/// How many later sentences a constraint brings along. A subject that comes up more often is the
/// work itself, not a reversal of the constraint.
const MAX_RELATED_SENTENCES: usize = 2;
/// A question of fewer bytes is a formality, and so is a yes to it.
const MIN_QUESTION_BYTES: usize = 24;
const OFFERS: [&str; 3] = ["Want me to ", "Do you want me to ", "Would you like me to "];
/// In a longer prompt that led to edits, the plain statements described the task.
const MAX_PLAIN_PROMPT_BYTES: usize = 160;

/// One sentence of a prompt, and whether it is told.
pub struct Judged<'a> {
    pub text: &'a str,
    /// `SPARE` if it is left out.
    pub priority: Priority,
    pub force: Force,
    /// It is left out because the host's summary has it.
    pub is_given: bool,
    /// A later prompt that seems to take this constraint back.
    pub disputed_by: Option<EventRef>,
    cues: Cues,
}

/// What a kind of start has room for. Constraints are always told.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub decisions: usize,
    pub wishes: usize,
    pub statements: usize,
}

/// For each request, each of its sentences.
pub fn judge<'a>(
    requests: &'a [Request],
    given: &Given,
    allowance: Allowance,
) -> Vec<Vec<Judged<'a>>> {
    let mut all: Vec<_> = requests.iter().map(by_itself).collect();
    let reversals = reversals(&all);
    // Of a sentence that was said twice, the later counts. Two replies may answer two questions.
    let mut seen = HashSet::new();
    for (request, sentences) in requests.iter().zip(&mut all).rev() {
        for each in sentences.iter_mut().filter(|each| each.priority > SPARE) {
            let referent = request.referent.as_ref().map(|referent| referent.text.as_str());
            let is_repeated = !seen.insert((each.text.to_lowercase(), referent));
            let says_little = each.cues.is_acknowledgement || each.text.len() < 16;
            each.is_given = given.has(referent.filter(|_| says_little).unwrap_or(each.text));
            if is_repeated || each.is_given {
                each.priority = SPARE;
            }
        }
    }
    // "Don't change anything yet" is over once a later prompt has led to edits.
    let last_edit = requests.iter().rposition(|request| request.led_to_edits).unwrap_or(0);
    let over = all[..last_edit].iter_mut().flatten().filter(|each| each.cues.holds_off);
    over.for_each(|each| each.priority = SPARE);
    keep_best(&mut all, Force::Decision, allowance.decisions);
    keep_best(&mut all, Force::Wish, allowance.wishes);
    keep_best(&mut all, Force::Statement, allowance.statements);
    for (earlier, later) in reversals {
        let Cues { retracts, permits, is_chore, .. } = all[later.0][later.1].cues;
        let retracts = retracts || permits || is_chore;
        let taken_back = &mut all[earlier.0][earlier.1];
        let priority = taken_back.priority;
        // A constraint is never dropped on a guess. It is shown with the words that dispute it.
        if taken_back.force == Force::Constraint {
            taken_back.disputed_by = retracts.then_some(requests[later.0].mark);
        } else if retracts {
            taken_back.priority = SPARE;
        }
        let reversal = &mut all[later.0][later.1];
        reversal.priority = reversal.priority.max(priority);
    }
    // "Actually, no" needs no words in common with the prompt just before it.
    for at in 1..all.len() {
        let told = all[at - 1].iter().map(|each| each.priority).max().unwrap_or(SPARE);
        if let Some(next) = all[at].first_mut().filter(|next| next.cues.retracts) {
            next.priority = next.priority.max(told);
        }
    }
    all
}

fn by_itself(request: &Request) -> Vec<Judged<'_>> {
    let as_reply = match &request.referent {
        Some(to) if to.kind != ReferentKind::Question => Force::Decision,
        Some(to) if settles(request, &to.text) => Force::Wish,
        _ => Force::Passing,
    };
    let has_question = request.sentence_texts().any(|(text, _)| words::is_question(text));
    let is_long = request.text.len() > MAX_PLAIN_PROMPT_BYTES;
    let starts_in_quotation = |at: usize| {
        let (before, after) = request.text.split_at(request.sentences[at].range().start);
        before.matches('"').count() % 2 == 1 && after.contains('"')
    };
    let judge = |(at, (text, weight)): (usize, (_, Priority))| {
        let cues = Cues::of(text);
        let own = if weight > FILLER {
            Force::of(text, &cues, request.text.len())
        } else {
            Force::Passing
        };
        let force = match own {
            _ if as_reply > Force::Passing && at == 0 => own.max(as_reply),
            // It is a piece of some text that the user is talking about.
            own if own < Force::Constraint && starts_in_quotation(at) => Force::Passing,
            // What the user breaks in to say, or refuses a call with, is mostly a correction.
            Force::Passing
                if request.is_aside
                    && cues.negates
                    && !cues.reports
                    && weight > FILLER
                    && !has_question
                    && !is_long =>
            {
                Force::Statement
            }
            // "X is never called" and "Y doesn't count Z" described the fault that was then mended.
            Force::Constraint | Force::Decision
                if request.is_carried_out()
                    && is_long
                    && !cues.commands
                    && !cues.prefers
                    && !cues.retracts =>
            {
                Force::Wish
            }
            // However it is worded, the opening of a prompt that led to edits was the request.
            Force::Statement
                if request.is_carried_out() && (at == 0 || is_long) && !cues.has_rider =>
            {
                Force::Passing
            }
            // Without the sentence before it, nobody knows what "it" is.
            Force::Statement if at > 0 && words::points_back(text) => Force::Passing,
            // What is said around a question leads up to it, unless it contradicts.
            Force::Statement if has_question && !cues.negates && (is_long || !cues.has_rider) => {
                Force::Passing
            }
            own => own,
        };
        let priority = match force {
            Force::Passing => SPARE,
            Force::Statement => weight.min(priority::PLAIN),
            Force::Wish | Force::Decision | Force::Constraint => weight.max(priority::CUED),
        };
        Judged { text, priority, force, is_given: false, disputed_by: None, cues }
    };
    request.sentence_texts().enumerate().map(judge).collect()
}

/// Whether a reply decides something. "Shall I commit?" and "Does that look right?" leave nothing
/// to remember, and "yes" to "this or that?" does not say which.
fn settles(reply: &Request, question: &str) -> bool {
    let last_word = question.trim_end_matches(['?', '*']).rsplit(' ').next().unwrap_or_default();
    let is_formality = question.len() < MIN_QUESTION_BYTES
        || Cues::of(question).names_chore
        || words::is_acknowledgement(last_word);
    let opening = reply.text.split([',', '.']).next().unwrap_or_default();
    let is_ambiguous =
        question.to_lowercase().contains(" or ") && words::is_acknowledgement(opening);
    let cues = Cues::of(&reply.text);
    // "Yes, write it" names the next piece of work, which is over with its turn. So is a bare yes
    // to the agent's offer of some.
    let takes_offer = reply.is_acknowledgement()
        && reply.is_carried_out()
        && OFFERS.iter().any(|offer| question.starts_with(offer));
    !is_formality && !is_ambiguous && !cues.is_filler && !cues.sets_task && !takes_offer
}

/// Leaves out all but `count` sentences of this force: the highest-ranked, and then the newest.
fn keep_best(all: &mut [Vec<Judged>], force: Force, count: usize) {
    let sentences = all.iter_mut().flatten().rev();
    let mut sentences: Vec<_> = sentences.filter(|each| each.force == force).collect();
    sentences.sort_by_key(|each| Reverse(each.priority));
    sentences.into_iter().skip(count).for_each(|each| each.priority = SPARE);
}

/// The number of a request, and of a sentence in it.
type Position = (usize, usize);

/// Pairs of a constraint or a decision and a sentence of a later prompt that may take it back.
fn reversals(all: &[Vec<Judged>]) -> Vec<(Position, Position)> {
    // For each long word, the latest constraint or decision that has it, and how many that has.
    let mut by_word: HashMap<String, (Position, usize)> = HashMap::new();
    let mut related: HashMap<Position, usize> = HashMap::new();
    let (mut pairs, mut on_hold) = (Vec::new(), None);
    for (request, sentences) in all.iter().enumerate() {
        for (at, each) in sentences.iter().enumerate() {
            // "Don't commit until I have looked", and later "commit".
            if each.cues.is_chore {
                pairs.extend(on_hold.take().map(|earlier| (earlier, (request, at))));
            } else if each.cues.names_chore && each.cues.negates && each.cues.commands {
                let is_for_now = ["yet", "until"].iter().any(|word| each.text.contains(word));
                on_hold = is_for_now.then_some((request, at)).or(on_hold);
            }
            if each.force == Force::Passing && !each.cues.retracts && !each.cues.permits {
                continue;
            }
            let words = long_words(each.text);
            let mut shared: Vec<_> = words.iter().filter_map(|word| by_word.get(word)).collect();
            shared.sort_unstable();
            for same in shared.chunk_by(|a, b| a == b) {
                let &(earlier, count) = same[0];
                // Two words in common, or one if that is much of what either sentence says.
                let is_related = same.len() >= 2 || words.len().min(count) <= 3;
                let seen = related.entry(earlier).or_default();
                let has_room = *seen < MAX_RELATED_SENTENCES || each.cues.retracts;
                if is_related && has_room && earlier.0 < request {
                    *seen += 1;
                    pairs.push((earlier, (request, at)));
                }
            }
            if each.force >= Force::Wish {
                let count = words.len();
                by_word.extend(words.into_iter().map(|word| (word, ((request, at), count))));
            }
        }
    }
    pairs
}

/// The words that give a sentence its subject, each once. Cue words do not.
fn long_words(sentence: &str) -> Vec<String> {
    let lower = sentence.to_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric());
    let words = words.filter(|word| word.len() >= 5 && !Cues::is_cue(word));
    let mut words: Vec<_> = words.map(str::to_owned).collect();
    words.sort_unstable();
    words.dedup();
    words
}
