//! The user's words: prompts, answers to the agent's questions, and the plan they approved.

use serde::{Deserialize, Serialize};

use super::{EventRef, EventText, push_bounded};
use crate::event::Answer;
use crate::language::priority::Priority;
use crate::language::words::{self, Sentence};
use crate::util::text;

/// Enough for several briefings. Past it, the lowest-ranked sentences of older prompts are dropped.
const KEPT_BYTES: usize = 40 * 1024;
/// Thinning goes below the limit, so that it need not run again at the next prompt.
const THINNED_BYTES: usize = KEPT_BYTES * 3 / 4;
/// What a request costs besides its text.
const REQUEST_BYTES: usize = 200;
/// This many of the newest requests never lose sentences.
const KEPT_WHOLE: usize = 6;
/// A reply this short needs the question that it answers.
const SHORT_REPLY: usize = 120;
/// Roughly what the gap between two kept sentences costs.
const GAP_BYTES: usize = 4;
/// A question of fewer bytes, such as "Shall I?", needs the sentence before it.
const SHORT_QUESTION: usize = 30;
const QUESTION_LIMIT: usize = 160;
/// A question counts only within this many sentences of the message's end.
const MAX_QUESTION_LOOKBACK: usize = 5;
const PLAN_BYTES: usize = 12 * 1024;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Requests {
    /// Oldest first.
    pub all: Vec<Request>,
    /// How many prompts were dropped whole. The log still has them.
    pub omitted: usize,
    pub answers: Vec<(EventRef, Answer)>,
    pub plan: Option<EventText>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub mark: EventRef,
    /// Verbatim. In a very long session, `…` marks where sentences were dropped.
    pub text: String,
    pub sentences: Vec<Sentence>,
    /// For a short reply, the agent's question before it.
    pub question: Option<String>,
    /// How the agent's closing message began.
    pub reply: Option<EventText>,
    pub led_to_edits: bool,
    /// It is terse, and answers a question or breaks into a turn: part of the request before it.
    is_follow_up: bool,
}

impl Request {
    pub fn is_acknowledgement(&self) -> bool {
        words::is_acknowledgement(&self.text)
    }

    /// Each sentence with its weight.
    pub fn sentence_texts(&self) -> impl Iterator<Item = (&str, Priority)> {
        self.sentences.iter().filter_map(|each| Some((self.text.get(each.range())?, each.weight())))
    }

    /// Drops all sentences but those with these indexes, and marks the gaps with `…`.
    fn keep_sentences(&mut self, numbers: &[usize]) {
        let (mut text, mut sentences, mut end) = (String::new(), Vec::new(), 0);
        let kept = self.sentences.iter().enumerate().filter(|(at, _)| numbers.contains(at));
        for (_, sentence) in kept {
            let between = &self.text[end..sentence.range().start];
            text.push_str(if between.trim().is_empty() { between } else { " … " });
            let start = text.len();
            text.push_str(&self.text[sentence.range()]);
            sentences.push(Sentence::new(start..text.len(), sentence.weight()));
            end = sentence.range().end;
        }
        text.push_str(if end < self.text.len() { " …" } else { "" });
        (self.text, self.sentences) = (text, sentences);
    }
}

impl Requests {
    /// The position of the latest request that says something by itself.
    pub fn latest(&self) -> Option<usize> {
        let is_real = |request: &Request| !request.is_acknowledgement();
        let stands_alone = |request: &Request| is_real(request) && !request.is_follow_up;
        self.all.iter().rposition(stands_alone).or_else(|| self.all.iter().rposition(is_real))
    }

    /// The request at [`latest`](Self::latest).
    pub fn latest_request(&self) -> Option<&Request> {
        self.all.get(self.latest()?)
    }

    pub(super) fn last_mark(&self) -> EventRef {
        self.all.last().map(|request| request.mark).unwrap_or_default()
    }

    pub(super) fn add(&mut self, mark: EventRef, text: String, closing: Option<&str>) {
        let question =
            closing.filter(|_| text.chars().count() <= SHORT_REPLY && !words::is_question(&text));
        let sentences = words::weigh(&text);
        let question = question.and_then(last_question);
        let is_mid_turn = closing.is_none() && !self.all.is_empty();
        let is_follow_up = words::is_terse(&text) && (question.is_some() || is_mid_turn);
        self.all.push(Request {
            mark,
            text,
            sentences,
            question,
            reply: None,
            led_to_edits: false,
            is_follow_up,
        });
        let size = |request: &Request| request.text.len() + REQUEST_BYTES;
        if self.older().iter().map(size).sum::<usize>() > KEPT_BYTES {
            self.thin();
        }
    }

    pub(super) fn answer(&mut self, mark: EventRef, message: &str) {
        if let Some(request) = self.all.last_mut() {
            request.reply = Some(EventText { mark, text: text::one_line(message, 200) });
        }
    }

    /// Edits after a "go on" are the work of the request before it.
    pub(super) fn note_edit(&mut self) {
        if self.all.last().is_some_and(|last| !last.led_to_edits) {
            let from = self.latest().unwrap_or(0);
            self.all[from..].iter_mut().for_each(|request| request.led_to_edits = true);
        }
    }

    pub(super) fn approve(&mut self, mark: EventRef, plan: &str) {
        if !plan.trim().is_empty() {
            self.plan =
                Some(EventText { mark, text: text::head_and_tail(plan.trim(), PLAN_BYTES).into() });
        }
    }

    pub(super) fn add_answers(&mut self, mark: EventRef, answers: &[Answer]) {
        answers
            .iter()
            .for_each(|answer| push_bounded(&mut self.answers, (mark, answer.clone()), 60));
    }

    pub(super) fn prepend(&mut self, earlier: Self) {
        self.all.splice(..0, earlier.all);
        self.answers.splice(..0, earlier.answers);
        self.omitted += earlier.omitted;
        self.plan = self.plan.take().or(earlier.plan);
    }

    fn older(&mut self) -> &mut [Request] {
        let end =
            self.all.len().saturating_sub(KEPT_WHOLE).min(self.latest().unwrap_or(usize::MAX));
        &mut self.all[..end]
    }

    /// Cuts the older requests down to their highest-ranked sentences. A repeated sentence counts
    /// only where it was said last. Of two with equal weight, the older stays.
    fn thin(&mut self) {
        let older = self.older();
        let mut ranked = Vec::new();
        let mut seen = std::collections::HashSet::new();
        for (position, request) in older.iter().enumerate().rev() {
            for (number, (sentence, weight)) in request.sentence_texts().enumerate() {
                if seen.insert(sentence) {
                    ranked.push((std::cmp::Reverse(weight), position, number, sentence.len()));
                }
            }
        }
        ranked.sort_unstable();
        let mut kept = vec![Vec::new(); older.len()];
        let mut size = 0;
        for (_, position, number, length) in ranked {
            size += length + if kept[position].is_empty() { REQUEST_BYTES } else { GAP_BYTES };
            if size > THINNED_BYTES {
                break;
            }
            kept[position].push(number);
        }
        for (request, kept) in older.iter_mut().zip(&kept) {
            request.keep_sentences(kept);
        }
        let mut kept = kept.iter();
        let before = self.all.len();
        self.all.retain(|_| kept.next().is_none_or(|sentences| !sentences.is_empty()));
        self.omitted += before - self.all.len();
    }
}

/// The question that a message ends with. A short one comes with the sentence before it.
fn last_question(message: &str) -> Option<String> {
    let spans = words::split(message);
    let at = spans.iter().rposition(|span| words::is_question(&message[span.range.clone()]))?;
    let question = spans[at].range.clone();
    let start = if question.len() < SHORT_QUESTION {
        spans[at.saturating_sub(1)].range.start
    } else {
        question.start
    };
    let start = if question.end - start > QUESTION_LIMIT { question.start } else { start };
    (spans.len() - at <= MAX_QUESTION_LOOKBACK)
        .then(|| text::one_line(&message[start..question.end], QUESTION_LIMIT))
}
