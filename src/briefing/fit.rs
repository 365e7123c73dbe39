//! Fills the budget, highest priority first, and says what did not fit.

use std::cmp::Reverse;

use serde::Serialize;

use super::Briefing;
use super::entry::{BriefingEntry, EntryPart, GIVEN};
use super::layout::Layout;
use crate::host::ContextCap;
use crate::language::priority::SPARE;

/// How long a briefing may be: our own budget, and the host's cap on added context.
#[derive(Debug, Clone, Copy)]
pub struct Limit {
    /// In UTF-16 units, which are never fewer than the characters.
    pub budget: usize,
    pub cap: ContextCap,
}

/// Text that a briefing omits, with the reason.
#[derive(Debug, Clone, Serialize)]
pub struct LeftOut {
    pub text: String,
    pub why: &'static str,
}

/// A length in both of `Limit`'s measures: UTF-16 units, and the host's own.
#[derive(Clone, Copy, Default)]
struct Size([usize; 2]);

impl Limit {
    fn size(&self, text: &str) -> Size {
        let units = if text.is_ascii() { text.len() } else { text.encode_utf16().count() };
        Size([units, if text.is_ascii() { units } else { (self.cap.measure)(text) }])
    }

    fn whole(&self) -> Size {
        Size([self.budget, self.cap.size])
    }
}

impl Size {
    fn plus(self, other: Self) -> Self {
        Self([self.0[0].saturating_add(other.0[0]), self.0[1].saturating_add(other.0[1])])
    }

    fn minus(self, other: Self) -> Option<Self> {
        Some(Self([self.0[0].checked_sub(other.0[0])?, self.0[1].checked_sub(other.0[1])?]))
    }
}

/// Shows everything if it fits. Otherwise chooses parts by priority, and ends with `notice` unless
/// that would take over a quarter of the budget.
pub fn fit(entries: Vec<BriefingEntry>, layout: &Layout, limit: Limit, notice: &str) -> Briefing {
    let (mut entries, withheld): (Vec<_>, Vec<_>) =
        entries.into_iter().partition(|entry| entry.withheld.is_none());
    let choose_all = |entries: &mut [BriefingEntry], is_chosen| {
        for part in entries.iter_mut().flat_map(|entry| &mut entry.parts) {
            part.is_chosen = is_chosen && !part.is_withheld;
        }
    };
    // A UTF-16 unit is at most three bytes, so a text that cannot fit need not be rendered.
    let parts = entries.iter().flat_map(|entry| &entry.parts);
    let bytes: usize = parts.filter(|part| !part.is_withheld).map(|part| part.text.len()).sum();
    choose_all(&mut entries, bytes / 3 <= limit.budget);
    let mut text = render(&entries, layout);
    if bytes / 3 > limit.budget || limit.whole().minus(limit.size(&text)).is_none() {
        choose_all(&mut entries, false);
        let notice =
            if limit.budget >= 4 * notice.len() { format!("\n{notice}") } else { String::new() };
        let room = limit.whole().minus(limit.size(&notice)).unwrap_or_default();
        fill(&mut entries, layout, limit, room);
        text = render(&entries, layout) + &notice;
    }
    Briefing { text, entries: entries.into_iter().chain(withheld).collect() }
}

/// Chooses parts, highest priority first, and skips each that does not fit into what is left.
fn fill(entries: &mut [BriefingEntry], layout: &Layout, limit: Limit, mut room: Size) {
    let mut queue = Vec::new();
    for (at, entry) in entries.iter().enumerate() {
        let candidates = entry.parts.iter().enumerate().filter(|(_, part)| part.priority > SPARE);
        let rank = |part: &EntryPart| Reverse(layout.emphasise(entry.topic, part.priority));
        queue.extend(candidates.map(|(number, part)| (rank(part), at, number)));
    }
    queue.sort_unstable();
    let mut taken = vec![Size::default(); entries.len()];
    let mut has_heading = vec![false; layout.sections.len()];
    for (_, at, number) in queue {
        let entry = &mut entries[at];
        let Some(section) = layout.section_of(entry.topic) else { continue };
        if entry.parts[number].text.len() / 3 > room.0[0] + 16 {
            continue;
        }
        entry.parts[number].is_chosen = true;
        let size = limit.size(&entry.render()).plus(limit.size("\n"));
        let heading = if has_heading[section] {
            Size::default()
        } else {
            limit.size(&layout.opening(section))
        };
        match room.plus(taken[at]).minus(size.plus(heading)) {
            Some(left) => (room, taken[at], has_heading[section]) = (left, size, true),
            None => entry.parts[number].is_chosen = false,
        }
    }
}

fn render(entries: &[BriefingEntry], layout: &Layout) -> String {
    let mut text = String::new();
    for (section, (_, topics)) in layout.sections.iter().enumerate() {
        let of_topic = |&topic| entries.iter().filter(move |entry| entry.topic == topic);
        let lines = topics
            .iter()
            .flat_map(of_topic)
            .map(BriefingEntry::render)
            .filter(|line| !line.is_empty());
        for (number, line) in lines.enumerate() {
            text.push_str(&if number == 0 { layout.opening(section) } else { String::new() });
            text.push_str(&line);
            text.push('\n');
        }
    }
    text.trim_matches('\n').to_owned()
}

pub fn left_out(entry: &BriefingEntry) -> Vec<LeftOut> {
    let group = |why, wanted: &dyn Fn(&EntryPart) -> bool| {
        let text = entry.render_where(|part| !part.is_chosen && wanted(part));
        (!text.is_empty()).then_some(LeftOut { text, why })
    };
    if let Some(why) = entry.withheld {
        return group(why, &|_| true).into_iter().collect();
    }
    let over = group("over the budget", &|part| part.priority > SPARE);
    let minor = group("pasted, repeated, finished or minor", &|part| {
        part.priority == SPARE && !part.is_given
    });
    let given = group(GIVEN, &|part| part.is_given);
    over.into_iter().chain(minor).chain(given).collect()
}
