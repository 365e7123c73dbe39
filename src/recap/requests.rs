//! The user's words: prompts, answers to the agent's questions, and the plan they approved.

use serde::{Deserialize, Serialize};

use super::{EventRef, EventText, push_bounded};
use crate::event::Answer;
use crate::language::priority::Priority;
use crate::language::words::{self, Cues, Referent, Sentence};
use crate::util::text;

/// Enough for several briefings. Past it, the lowest-ranked sentences of older prompts are dropped.
const KEPT_BYTES: usize = 40 * 1024;
/// Thinning goes below the limit, so that it need not run again at the next prompt.
const THINNED_BYTES: usize = KEPT_BYTES * 3 / 4;
/// What a request costs besides its text.
const REQUEST_BYTES: usize = 200;
/// This many of the newest requests never lose sentences.
const KEPT_WHOLE: usize = 6;
/// A longer prompt that breaks into a turn is a request of its own.
const MAX_ASIDE_BYTES: usize = 320;
/// A request to commit that is this short asks for little else.
const MAX_CHORE_BYTES: usize = 60;
/// Roughly what the gap between two kept sentences costs.
const GAP_BYTES: usize = 4;
const PLAN_BYTES: usize = 12 * 1024;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Requests {
    /// Oldest first.
    pub all: Vec<Request>,
    /// How many prompts were dropped whole. The log still has them.
    pub omitted: usize,
    pub answers: Vec<(EventRef, Answer)>,
    pub plan: Option<EventText>,
    /// It was approved in this conversation, and not brought along from the one before.
    pub is_plan_from_here: bool,
    /// A turn has edited and ended since, and its closing message names nothing more to do.
    pub is_plan_carried_out: bool,
    /// The session ended by handing its plan to the one that continues it.
    pub(super) is_plan_handed_on: bool,
    /// The options that the agent last set out, which a prompt may name some turns later.
    pub(super) offer: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub mark: EventRef,
    /// Verbatim. In a very long session, `…` marks where sentences were dropped.
    pub text: String,
    pub sentences: Vec<Sentence>,
    /// For a short reply, the agent's words that it answers.
    pub referent: Option<Referent>,
    /// How the agent's closing message began.
    pub reply: Option<EventText>,
    pub led_to_edits: bool,
    /// A reply, an aside or a chore such as "commit": part of the request before it.
    is_follow_up: bool,
    /// It was said while the agent worked, so the edits after it were for something else.
    pub is_aside: bool,
    /// It asks only to wrap the work up: to commit, push or the like.
    pub is_chore: bool,
}

/// When the user spoke.
#[derive(Clone, Copy)]
pub(super) enum Moment<'a> {
    /// After this closing message of the agent's.
    Answering(&'a str),
    /// While the agent worked, and it went on working.
    Aside,
    /// After the agent had begun to work, and before it had finished.
    Interrupting,
    /// Before the agent had done anything.
    Unprompted,
}

impl Request {
    /// It says by itself what to do.
    pub fn stands_alone(&self) -> bool {
        !self.is_follow_up && !self.is_acknowledgement()
    }

    pub fn is_carried_out(&self) -> bool {
        self.led_to_edits && !self.is_aside
    }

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
        self.all
            .iter()
            .rposition(Request::stands_alone)
            .or_else(|| self.all.iter().rposition(is_real))
    }

    /// The request at [`latest`](Self::latest).
    pub fn latest_request(&self) -> Option<&Request> {
        self.all.get(self.latest()?)
    }

    pub(super) fn last_mark(&self) -> EventRef {
        self.all.last().map(|request| request.mark).unwrap_or_default()
    }

    pub(super) fn add(&mut self, mark: EventRef, text: String, moment: Moment) {
        let sentences = words::weigh(&text);
        let referent = match moment {
            Moment::Answering(closing) => Referent::of(&text, closing, &self.offer),
            _ => None,
        };
        let cues = (text.len() <= MAX_ASIDE_BYTES).then(|| Cues::of(&text));
        let is_aside = match moment {
            Moment::Aside => true,
            Moment::Interrupting => cues.is_some_and(|cues| !cues.sets_task),
            Moment::Unprompted => words::is_terse(&text) && !self.all.is_empty(),
            Moment::Answering(_) => false,
        };
        let is_chore = cues.is_some_and(|cues| {
            let names_commit = cues.names_chore && cues.sets_task && text.contains("commit");
            cues.is_chore || (names_commit && text.len() <= MAX_CHORE_BYTES)
        });
        let is_follow_up = is_aside || is_chore || (referent.is_some() && cues.is_some());
        self.all.push(Request {
            mark,
            text,
            sentences,
            referent,
            reply: None,
            led_to_edits: false,
            is_follow_up,
            is_aside,
            is_chore,
        });
        let size = |request: &Request| request.text.len() + REQUEST_BYTES;
        if self.older().iter().map(size).sum::<usize>() > KEPT_BYTES {
            self.thin();
        }
    }

    pub(super) fn answer(&mut self, mark: EventRef, message: &str) {
        let offer = words::named_options(message);
        if !offer.is_empty() {
            self.offer = offer;
        }
        if let Some(request) = self.all.last_mut() {
            request.reply = Some(EventText { mark, text: text::one_line(message, 200) });
        }
    }

    /// A terse prompt that led to a commit and no edit asked for that, in whatever words.
    pub(super) fn note_commit(&mut self) {
        let is_chore = |last: &&mut Request| words::is_terse(&last.text) && !last.led_to_edits;
        if let Some(last) = self.all.last_mut().filter(is_chore) {
            (last.is_chore, last.is_follow_up) = (true, true);
        }
    }

    /// The plan, if the session began with it and nothing else has been asked for since.
    pub fn plan_as_request(&self) -> Option<&EventText> {
        let asked = self.all.iter().rfind(|each| each.stands_alone()).map(|each| each.mark);
        self.plan.as_ref().filter(|plan| !self.is_plan_from_here && Some(plan.mark) > asked)
    }

    /// Edits after a "go on" are the work of the request before it.
    pub(super) fn note_edit(&mut self) {
        if self.all.last().is_some_and(|last| !last.led_to_edits) {
            let from = self.latest().unwrap_or(0);
            self.all[from..].iter_mut().for_each(|request| request.led_to_edits = true);
        }
    }

    /// Takes the closing message of a turn that edited or tested, and the last edit.
    pub(super) fn note_work_closed(&mut self, message: &str, edited: Option<EventRef>) {
        if self.plan.as_ref().is_some_and(|plan| edited > Some(plan.mark))
            && !self.is_plan_carried_out
        {
            self.is_plan_carried_out = !words::message::leaves_work(message);
        }
    }

    pub(super) fn approve(&mut self, mark: EventRef, plan: &str, is_from_here: bool) {
        if !plan.trim().is_empty() {
            (self.is_plan_from_here, self.is_plan_carried_out) = (is_from_here, false);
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
        if self.plan.is_none() {
            (self.plan, self.is_plan_carried_out) = (earlier.plan, earlier.is_plan_carried_out);
        }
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
