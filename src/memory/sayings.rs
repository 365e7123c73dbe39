//! Finds what the user has said in several sessions, or meant to last, and has not taken back.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::clauses::{self, Clause, Evidence, Term};
use super::session::{Said, SessionLessons};
use crate::event::Seq;
use crate::recap::EventRef;
use crate::util::Time;

/// Two tasks often share a verb and an object by chance, so a plain request needs more sessions
/// than a directive does.
const REQUEST_SESSIONS: usize = 3;
const DIRECTIVE_SESSIONS: usize = 2;
/// A correction or convention that was said once is told for this many sessions. If it still
/// matters after that, it will have come up again.
const SAID_ONCE_SESSIONS: usize = 12;
/// A longer request has details of its task, so it cannot stand for the others.
const MAX_REQUEST_CHARS: usize = 70;
/// A request's verb and object come early, and what follows is about the task at hand.
const LEADING_TERMS: usize = 3;

/// One wish, in the wording that stands best for all the times that it was said.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Saying {
    pub text: String,
    /// The event that is quoted.
    pub mark: EventRef,
    pub evidence: Evidence,
    /// When it was last said.
    pub last: Time,
    pub sessions: usize,
    /// The session that said it, if there is only one.
    pub only_in: Option<String>,
    /// Every event that said it.
    pub events: Vec<Seq>,
    /// A briefing may quote it. The others are only suggested.
    pub is_told: bool,
}

impl Saying {
    /// Its telling words alone, to look for in a text that may word it differently.
    pub fn gist(&self) -> String {
        let words = clauses::telling_words(&self.text).into_iter().map(|(word, _)| word);
        words.collect::<Vec<_>>().join(" ")
    }
}

struct Heard<'a> {
    said: &'a Said,
    session: &'a str,
    /// How many sessions are newer.
    age: usize,
}

/// All candidates, best first. `sessions` are newest first.
pub fn rank(sessions: &[SessionLessons]) -> Vec<Saying> {
    let mut heard = Vec::new();
    for (age, each) in sessions.iter().enumerate() {
        heard.extend(each.said.iter().map(|said| Heard { said, session: &each.id, age }));
    }
    heard.sort_by_key(|each| Reverse(each.said.mark));
    let index = Index::of(&heard);
    // Clauses with the same terms have the same matches, so only the best of them is looked up.
    // Of equals that is the oldest, so that a saying keeps its number when it is said again.
    let mut order: Vec<usize> = (0..heard.len()).rev().collect();
    order.sort_by_key(|&at| (Reverse(index.clause(at).evidence), index.clause(at).points));
    let mut wordings = HashSet::new();
    order.retain(|&at| {
        let clause = index.clause(at);
        let is_detailed =
            clause.evidence == Evidence::Request && clause.text.chars().count() > MAX_REQUEST_CHARS;
        clause.evidence >= Evidence::Request && !is_detailed && wordings.insert(&clause.terms)
    });
    let mut groups: Vec<_> = order.into_iter().filter_map(|at| index.group(at)).collect();
    groups.sort_by_key(|(saying, _)| {
        (Reverse(saying.is_told), Reverse(score(saying)), Reverse(saying.last), saying.text.len())
    });
    let (mut taken, mut quoted) = (HashSet::new(), HashSet::new());
    groups.retain(|(saying, members)| {
        let is_new = members.iter().filter(|&at| taken.contains(at)).count() * 2 < members.len();
        // `note --from` pins all that is listed under a number, so a weak one must not share it.
        let is_kept = is_new && (quoted.insert(saying.mark.seq) || saying.is_told);
        taken.extend(members.iter().copied().filter(|_| is_kept));
        is_kept
    });
    groups.into_iter().map(|(saying, _)| saying).collect()
}

/// Sessions, plus what the wording itself is worth in sessions.
fn score(saying: &Saying) -> usize {
    saying.sessions
        + match saying.evidence {
            Evidence::Lasting => 4,
            Evidence::Convention | Evidence::Correction | Evidence::Directive => 1,
            _ => 0,
        }
}

/// The clauses, newest first, and which of them have each term.
struct Index<'a> {
    heard: &'a [Heard<'a>],
    having: HashMap<Term, Vec<usize>>,
}

impl<'a> Index<'a> {
    fn of(heard: &'a [Heard]) -> Self {
        let mut having: HashMap<Term, Vec<usize>> = HashMap::new();
        for (at, each) in heard.iter().enumerate() {
            each.said
                .clause
                .terms
                .iter()
                .for_each(|&term| having.entry(term).or_default().push(at));
        }
        Self { heard, having }
    }

    fn clause(&self, at: usize) -> &'a Clause {
        &self.heard[at].said.clause
    }

    fn with(&self, term: Term) -> impl Iterator<Item = usize> {
        self.having.get(&term).into_iter().flatten().copied()
    }

    /// The saying that a clause stands for, and its clauses. `None` if it was taken back, or is a
    /// request that was made once.
    fn group(&self, at: usize) -> Option<(Saying, Vec<usize>)> {
        let (own, clause) = (&self.heard[at], self.clause(at));
        let mut members: Vec<_> = self
            .with(*clause.terms.first()?)
            .filter(|&other| repeats(clause, self.clause(other)))
            .collect();
        if members.len() < 2 && clause.evidence == Evidence::Request {
            return None;
        }
        let related =
            clause.terms.iter().flat_map(|&term| self.with(term).chain(self.with(term.opposite())));
        let reversed = related
            .filter(|&other| self.heard[other].said.mark != own.said.mark)
            .filter(|&other| reverses(self.clause(other), clause))
            .min();
        // Only what was said since it was last taken back still counts.
        members.retain(|&member| reversed.is_none_or(|reversal| member < reversal));
        let newest = &self.heard[*members.first()?];
        let is_same = |&member: &usize| self.clause(member).terms == clause.terms;
        let own = if members.contains(&at) {
            own
        } else {
            &self.heard[members.iter().copied().rfind(is_same)?]
        };
        let sessions = members.iter().map(|&member| self.heard[member].session);
        let sessions = sessions.collect::<HashSet<_>>().len();
        let evidence = own.said.clause.evidence;
        let is_told = match evidence {
            Evidence::Lasting => true,
            Evidence::Convention | Evidence::Correction => {
                sessions >= DIRECTIVE_SESSIONS
                    || newest.age < SAID_ONCE_SESSIONS && !own.said.clause.points
            }
            Evidence::Directive => sessions >= DIRECTIVE_SESSIONS,
            _ if sessions < 2 => return None,
            _ => sessions >= REQUEST_SESSIONS && !clauses::is_delivery(&own.said.clause.text),
        };
        let saying = Saying {
            text: own.said.clause.text.clone(),
            mark: own.said.mark,
            evidence,
            last: newest.said.mark.time,
            sessions,
            only_in: (sessions == 1).then(|| own.session.to_owned()),
            events: members.iter().map(|&member| self.heard[member].said.mark.seq).collect(),
            is_told,
        };
        Some((saying, members))
    }
}

fn shared(terms: impl IntoIterator<Item = Term>, with: &Clause) -> usize {
    terms.into_iter().filter(|term| with.terms.contains(term)).count()
}

/// Whether `other` says what `clause` does, and perhaps more.
fn repeats(clause: &Clause, other: &Clause) -> bool {
    let common = shared(clause.terms.iter().copied(), other);
    let leads =
        other.terms.iter().take(LEADING_TERMS).any(|term| clause.terms.first() == Some(term));
    let are_directives = clause.evidence.min(other.evidence) >= Evidence::Directive;
    // A long task that happens to hold the words of a wish does not repeat it.
    let (is_most_of_clause, is_much_of_other) = if are_directives {
        (common * 3 >= clause.terms.len() * 2, common * 2 >= other.terms.len())
    } else {
        (common * 4 >= clause.terms.len() * 3, leads && common * 4 >= other.terms.len())
    };
    other.evidence >= Evidence::Request && common >= 2 && is_most_of_clause && is_much_of_other
}

/// Whether `later` asks for what `earlier` forbade, forbids what it asked for, or takes it back.
fn reverses(later: &Clause, earlier: &Clause) -> bool {
    if later.evidence == Evidence::Retraction {
        let either = later.terms.iter().flat_map(|&term| [term, term.opposite()]);
        return shared(either, earlier) >= later.terms.len().min(2);
    }
    let contradicts = |one: &Clause, other: &Clause| {
        let unwanted = one.terms.iter().filter(|term| term.is_negated());
        let wanted = shared(unwanted.clone().map(|term| term.opposite()), other);
        let needed = unwanted.count().min(other.terms.len());
        wanted > 0 && wanted * 4 >= needed * 3
    };
    contradicts(later, earlier) || contradicts(earlier, later)
}
