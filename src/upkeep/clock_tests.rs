//! Two machines work, forget and sync while their clocks jump. Whatever the jumps, each machine's
//! events keep their order, a `forget` erases all that it saw, and none erases what followed it.

use std::collections::BTreeSet;
use std::path::Path;

use chrono::TimeDelta;
use indicatif::ProgressBar;

use super::forget;
use crate::config::{Config, Paths};
use crate::event::*;
use crate::project::{Context, DiskLocation};
use crate::record::{self, Importer};
use crate::redact::Redactor;
use crate::store::{Filter, Store, spool};
use crate::util::time::{self, SKEW};

const STEPS: usize = 60;
const SKEWS: [i64; 8] = [0, 0, 120, -120, 86_400, -86_400, 400_000_000, -1_500_000_000];

struct Machine {
    context: Context,
    store: Store,
    place: Place,
    skew: TimeDelta,
    /// The steps whose prompts and orders it has.
    known: BTreeSet<usize>,
}

/// A prompt or a forget order, named by the number of its step.
struct Deed {
    step: usize,
    machine: usize,
    /// `None` for an order that forgets both machines' projects.
    session: Option<String>,
    known: BTreeSet<usize>,
}

impl Machine {
    fn new(folder: &Path, name: &str) -> Self {
        let paths = Paths::under(folder.join(name));
        let context = Context { paths, config: Config::default(), redactor: Redactor::default() };
        let (store, place) = (context.open_store().unwrap(), DiskLocation::at(folder, name).place);
        Self { context, store, place, skew: TimeDelta::zero(), known: BTreeSet::new() }
    }

    fn prompt(&self, session: &str, step: usize, is_busy: bool) {
        let key = step.to_string();
        let identity =
            Identity { host: "claude", session_id: Some(session), agent_id: None, key: Some(&key) };
        let body = Body::PromptSubmitted(Prompt { prompt: format!("Request {step}.") });
        let mut draft =
            Draft::new(identity, Origin::Hook, time::now(), self.place.clone(), body, Raw::new());
        draft.header.prompt_id = Some(key);
        let draft = self.context.redactor.draft(draft).unwrap();
        if is_busy {
            spool::put(&self.context.paths, &draft).unwrap();
        } else {
            record::append_after_spool(&self.context, &self.store, draft).unwrap();
        }
    }

    fn forget(&self, what: &ForgetOrder) {
        let found = forget::preview(&self.context, &self.store, what).unwrap();
        forget::erase(&self.context, &self.store, what, &found).unwrap();
    }

    fn receive(&mut self, other: &Self) {
        for machine in [&*self, other] {
            SKEW.set(machine.skew);
            record::drain_spool(&machine.context, &machine.store).unwrap();
        }
        let mut importer = Importer::new(&self.context, &self.store, ProgressBar::hidden());
        for event in other.store.events_after(0, u32::MAX).unwrap() {
            importer.add_event(event).unwrap();
        }
        importer.flush().unwrap();
        self.known.extend(&other.known);
    }

    /// The step of each prompt, in the store's order, and whether it still has its text.
    fn prompts(&self, limit: Option<usize>) -> Vec<(usize, bool)> {
        let filter = Filter { kinds: vec![Kind::PromptSubmitted], limit, ..Filter::default() };
        let read = |it: Event| (it.header.prompt_id.unwrap().parse().unwrap(), it.data.is_some());
        self.store.list(&filter).unwrap().into_iter().map(read).collect()
    }
}

#[test]
fn order_and_forgetting_do_not_depend_on_the_clocks() {
    (0..8).for_each(check_history);
}

#[test]
#[ignore = "heavy"]
fn order_and_forgetting_do_not_depend_on_the_clocks_in_many_more_histories() {
    (8..200).for_each(check_history);
}

fn check_history(seed: u64) {
    let mut state = seed;
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % limit
    };
    let folder = tempfile::tempdir().unwrap();
    let mut machines = ["laptop", "desktop"].map(|name| Machine::new(folder.path(), name));
    let place_ids: Vec<_> = machines.iter().map(|machine| machine.place.id()).collect();
    let (mut prompts, mut orders) = (Vec::new(), Vec::new());
    for step in 0..STEPS {
        // Each machine begins with a prompt, since an empty log takes no order.
        let (machine, action) = if step < 2 { (step, 19) } else { (below(2), below(20)) };
        let [here, other] = machines.get_disjoint_mut([machine, 1 - machine]).unwrap();
        SKEW.set(here.skew);
        let session = format!("{machine}-{}", below(3));
        let mut deed =
            Deed { step, machine, session: Some(session.clone()), known: here.known.clone() };
        match action {
            0..=4 => here.skew = TimeDelta::seconds(SKEWS[below(SKEWS.len())]),
            5 | 6 => here.receive(other),
            7 => {
                deed.session.take_if(|_| below(2) == 0);
                here.forget(&match deed.session {
                    Some(_) => ForgetOrder { session_ids: vec![session], ..Default::default() },
                    None => ForgetOrder { place_ids: place_ids.clone(), ..Default::default() },
                });
                orders.push(deed);
            }
            8..=10 => {
                here.prompt(&session, step, true);
                prompts.push(deed);
            }
            _ => {
                here.prompt(&session, step, false);
                let newest = here.store.newest_sessions(None, 1, |_| true).unwrap();
                assert_eq!(newest[0].id, session, "seed {seed}, step {step}");
                assert_eq!(here.prompts(Some(1)), [(step, true)], "seed {seed}");
                prompts.push(deed);
            }
        }
        here.known.insert(step);
    }
    let [laptop, desktop] = &mut machines;
    laptop.receive(desktop);
    desktop.receive(laptop);
    machines.iter().for_each(|machine| check_log(machine, &prompts, &orders, seed));
    let [ours, theirs] = machines.each_ref().map(|it| BTreeSet::from_iter(it.prompts(None)));
    assert_eq!(ours, theirs, "seed {seed}");
}

fn check_log(machine: &Machine, prompts: &[Deed], orders: &[Deed], seed: u64) {
    let listed = machine.prompts(None);
    for author in 0..2 {
        let made: Vec<_> =
            prompts.iter().filter(|it| it.machine == author).map(|it| it.step).collect();
        let found = listed.iter().map(|(step, _)| *step).filter(|step| made.contains(step));
        assert_eq!(found.collect::<Vec<_>>(), made, "seed {seed}");
    }
    for prompt in prompts {
        let has_text = listed.contains(&(prompt.step, true));
        let mut orders =
            orders.iter().filter(|it| it.session.is_none() || it.session == prompt.session);
        if orders.clone().any(|order| order.known.contains(&prompt.step)) {
            assert!(!has_text, "seed {seed}: prompt {} outlived an order", prompt.step);
        } else if orders.all(|order| prompt.known.contains(&order.step)) {
            assert!(has_text, "seed {seed}: an earlier order erased prompt {}", prompt.step);
        }
    }
    let sessions = || machine.store.newest_sessions(None, usize::MAX, |_| true).unwrap();
    let lasts = || sessions().into_iter().map(|it| (it.id, it.last_at)).collect::<Vec<_>>();
    let before = lasts();
    machine.store.reindex().unwrap();
    assert_eq!(lasts(), before, "seed {seed}");
}

#[test]
fn an_event_from_a_transcript_takes_its_place_on_either_side_of_a_step() {
    let folder = tempfile::tempdir().unwrap();
    let Machine { context, store, place, .. } = Machine::new(folder.path(), "laptop");
    let record = |text: &str, origin, time| {
        let identity =
            Identity { host: "claude", session_id: Some("s"), agent_id: None, key: None };
        let body = Body::PromptSubmitted(Prompt { prompt: text.into() });
        let mut draft = Draft::new(identity, origin, time, place.clone(), body, Raw::new());
        draft.header.prompt_id = Some("turn".into());
        record::append_after_spool(&context, &store, context.redactor.draft(draft).unwrap())
            .unwrap();
    };
    let mut late = Vec::new();
    for (skew, hooked, missed) in [(120, "a", "b"), (0, "c", "d")] {
        SKEW.set(TimeDelta::seconds(skew));
        record(hooked, Origin::Hook, time::now());
        late.push((missed, time::now()));
    }
    record("e", Origin::Hook, time::now() + TimeDelta::microseconds(1));
    late.into_iter().for_each(|(text, time)| record(text, Origin::Import, time));
    record("f", Origin::Hook, time::now());
    let events = store.list(&Filter::session("s")).unwrap();
    assert_eq!(events.iter().map(Event::summary).collect::<String>(), "abcdef");
}
