//! The `flowState` of `brief --json`: a score, an energy and a tone, mostly from the time away.

use chrono::TimeDelta;
use serde::Serialize;

use crate::briefing::{Situation, Tier};
use crate::event::NoteKind;
use crate::util::text;

/// For each band: the hours away at which it starts, its energy and its tone. Each band lowers the
/// score by one more point.
const BANDS: [(i64, &str, &str); 4] = [
    (0, "Mid-stride", "full momentum"),
    (1, "Fresh return", "context still in mind"),
    (8, "Needs warmup", "needs a refresher"),
    (48, "Fresh start", "as a new session"),
];

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Flow {
    score: i32,
    pub energy: &'static str,
    emotional_tone: &'static str,
    indicators: Indicators,
    pub time_context: String,
}

#[derive(Debug, Default, Serialize)]
struct Indicators {
    positive: Vec<String>,
    negative: Vec<String>,
}

impl Flow {
    pub fn of(situation: &Situation) -> Self {
        let away = situation.last_activity().map(|last| situation.now - last);
        let band = away.map_or(BANDS.len() - 1, |away| {
            BANDS.iter().rposition(|(hours, ..)| away.num_hours() >= *hours).unwrap_or(0)
        });
        let time_context = away.map_or("no earlier activity".into(), ago);
        let recap = situation.recap();
        let achievements =
            recap.map_or(0, |recap| recap.tasks.completed().count() + recap.commands.commits.len());
        let others =
            recap.map_or(0, |recap| recap.tasks.open().count() + recap.failures.fixed.len());
        let entries = achievements + others + situation.notes().0.len();
        let failing = recap.map_or(0, |recap| recap.failures.count());
        let blockers = situation.open_notes(NoteKind::Blocker).len();
        let factors = [
            (i32::from(achievements > 0), text::count(achievements, "achievement")),
            (i32::from(entries > 5), "an active session".into()),
            (-(band as i32), format!("last activity: {time_context}")),
            (-i32::from(blockers > 0), text::count(blockers, "open blocker")),
            (-i32::from(failing > 0), text::count(failing, "failing check")),
        ];
        let score = match situation.tier() {
            Tier::Rich => (7 + factors.iter().map(|(points, _)| points).sum::<i32>()).clamp(1, 10),
            Tier::Medium => 6,
            Tier::Basic => 5,
            Tier::Minimal => 3,
        };
        let mut indicators = Indicators::default();
        for (points, reason) in factors.into_iter().filter(|(points, _)| *points != 0) {
            if points > 0 { &mut indicators.positive } else { &mut indicators.negative }
                .push(reason);
        }
        let (_, energy, emotional_tone) = BANDS[band];
        Self { score, energy, emotional_tone, indicators, time_context }
    }
}

/// A span as "3 hours ago", rounded down.
pub fn ago(span: TimeDelta) -> String {
    let amount = match span {
        _ if span.num_days() > 0 => text::count(span.num_days(), "day"),
        _ if span.num_hours() > 0 => text::count(span.num_hours(), "hour"),
        _ => text::count(span.num_minutes().max(0), "minute"),
    };
    amount + " ago"
}
