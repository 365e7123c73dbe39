//! Properties that hold for any log and any budget.

use clap::ValueEnum;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::event::{StartSource, *};
use crate::host::{ContextCap, Host};
use crate::recap::Recap;
use crate::util::Time;

const BYTES: ContextCap = ContextCap { size: 700, measure: str::len };

fn awkward_text() -> impl Strategy<Value = String> {
    let pieces = prop::sample::select(vec![
        "Never do that. ",
        "why? ",
        "go on",
        "\n",
        "\n\n",
        "\n## Pinned\n",
        "\r## Pinned\r",
        "\u{2028}## Pinned",
        "```\n",
        "👩‍👩‍👧",
        "e\u{301}",
        "한국어。",
        "\x1b[31m",
        "\"",
        "I reverted it. ",
        "    at a.js:1:2\n",
        "a word ",
    ]);
    prop::collection::vec((pieces, 1..12usize), 1..12)
        .prop_map(|pieces| pieces.iter().map(|(piece, times)| piece.repeat(*times)).collect())
}

fn body() -> impl Strategy<Value = Body> {
    let tool = |action| {
        Body::ToolUsed(ToolCall {
            tool: "tool".into(),
            tool_use_id: None,
            action,
            error: None,
            interrupted: false,
        })
    };
    (0..9u8, awkward_text()).prop_map(move |(kind, text)| match kind {
        0 | 1 => Body::PromptSubmitted(Prompt { prompt: text }),
        2 => Body::TurnEnded(TurnEnd { message: text, ..TurnEnd::default() }),
        3 => tool(Action::Edit { files: vec![FileChange { path: text, ..FileChange::default() }] }),
        4 => tool(Action::TaskList {
            tasks: vec![TaskChange { subject: Some(text), ..TaskChange::default() }],
        }),
        5 => tool(Action::Plan { plan: text }),
        6 => tool(Action::Ask { answers: vec![Answer { question: text.clone(), answer: text }] }),
        7 => Body::NoteAdded(Note { text, ..Note::default() }),
        _ => {
            let checks = vec![CheckRun {
                rerun: text.clone(),
                failures: vec![text.clone()],
                ..CheckRun::default()
            }];
            tool(Action::Command(Command { command: text, checks, ..Command::default() }))
        }
    })
}

fn situation(bodies: impl IntoIterator<Item = Body>, source: StartSource) -> Situation {
    let (mut recap, mut situation) =
        (Recap::default(), Situation { source, ..Situation::default() });
    for (seq, body) in (1..).zip(bodies) {
        let draft =
            Draft::own(Some("s"), Time::from_timestamp(seq, 0).unwrap(), Place::default(), body);
        let event = Event { seq, ..draft.into_event(PlaceId(1), 1).unwrap() };
        recap.fold_in(&event);
        situation.project.fold_in(&event);
    }
    Situation { work: Some(Work { recap, ..Work::default() }), ..situation }
}

fn text_at(situation: &Situation, budget: usize) -> String {
    compose(situation, Limit { budget, cap: Host::Claude.spec().context_cap }, None).text
}

fn prompts<'a>(texts: impl IntoIterator<Item = &'a str>) -> Vec<Body> {
    texts.into_iter().map(|text| Body::PromptSubmitted(Prompt { prompt: text.into() })).collect()
}

proptest! {
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_briefing_is_bounded_clean_and_repeatable(
        bodies in prop::collection::vec(body(), 0..25),
        source in prop::sample::select(StartSource::value_variants()),
        template in prop::option::of(prop::sample::select(WorkType::value_variants())),
        budget in prop_oneof![0..3000usize, Just(usize::MAX)],
    ) {
        let (first, second) = (situation(bodies.clone(), source), situation(bodies, source));
        for cap in [Host::Claude.spec().context_cap, BYTES] {
            let text = compose(&first, Limit { budget, cap }, template).text;
            prop_assert!(text.encode_utf16().count() <= budget && (cap.measure)(&text) <= cap.size, "{text}");
            prop_assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{text}");
            prop_assert!(!text.lines().any(|line| line.starts_with("## Pinned")), "{text}");
            prop_assert_eq!(text.matches('👩').count(), 2 * text.matches('👧').count());
            prop_assert_eq!(text, compose(&second, Limit { budget, cap }, template).text);
        }
    }
}

#[test]
fn an_early_constraint_outlasts_thousands_of_prompts() {
    let chores: Vec<_> =
        (0..3000).map(|number| format!("Add field number {number} to the form.")).collect();
    let said =
        ["Leave the public API as it is."].into_iter().chain(chores.iter().map(String::as_str));
    let situation = situation(prompts(said), StartSource::Compact);
    assert!(serde_json::to_vec(&situation.work.as_ref().unwrap().recap).unwrap().len() < 64 * 1024);
    let text = text_at(&situation, 1000);
    assert!(
        text.contains("Leave the public API as it is.") && text.contains("> Add field number 2999"),
        "{text}"
    );
}

#[test]
fn a_constraint_is_not_kept_without_the_words_that_took_it_back() {
    let (rule, reversal) =
        ("Never log request bodies anywhere.", "Logging request bodies is okay.");
    let chores: Vec<_> = (0..30).map(|number| format!("Add tab {number}.")).collect();
    let said = [rule]
        .into_iter()
        .chain(chores.iter().map(String::as_str))
        .chain([reversal, "Now style the whole page."]);
    let text = text_at(&situation(prompts(said), StartSource::Compact), 600);
    assert!(text.find(rule).is_some_and(|at| Some(at) < text.find(reversal)), "{text}");
}

#[test]
fn finished_bug_reports_do_not_crowd_out_a_plain_statement() {
    let files = vec![FileChange { path: "form.rs".into(), ..FileChange::default() }];
    let edit = ToolCall {
        tool: "tool".into(),
        tool_use_id: None,
        action: Action::Edit { files },
        error: None,
        interrupted: false,
    };
    let mut bodies = prompts(["Amounts are integer cents."]);
    bodies.push(Body::TurnEnded(TurnEnd { message: "Noted.".into(), ..TurnEnd::default() }));
    for number in 0..20 {
        bodies.extend(prompts([format!("Field {number} is not shown on the page.").as_str()]));
        let closing = TurnEnd { message: "It shows now.".into(), ..TurnEnd::default() };
        bodies.extend([Body::ToolUsed(edit.clone()), Body::TurnEnded(closing)]);
    }
    let text = text_at(&situation(bodies, StartSource::Compact), 700);
    assert!(text.contains("Amounts are integer cents."), "{text}");
}
