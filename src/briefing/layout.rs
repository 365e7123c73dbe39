//! Which topics go under which headings: the usual order, and an outline for each kind of work.

use super::entry::EntryTopic;
use super::entry::EntryTopic::*;
use crate::language::priority::{Priority, TEMPLATE_BONUS};
use crate::recap::WorkType;

type Template = &'static [(&'static str, &'static [EntryTopic])];

const USUAL: Template = &[
    ("Pinned", &[Rule]),
    ("Latest request", &[Request]),
    ("Said earlier", &[Said, Plan]),
    ("Open", &[Blocker, Task, Failure, Process, Question, Next]),
    ("Resume", &[Resume]),
    ("Learned", &[DeadEnd, Decision, Finding]),
    ("Also used", &[Used]),
    ("Said in other sessions", &[Saying]),
    ("Works here", &[Recipe]),
    ("Done", &[Done]),
    ("Repository", &[Repository]),
    ("Sprint", &[Sprint]),
    ("Project files", &[Document]),
    ("Earlier sessions", &[Session]),
    ("Warnings", &[Warning]),
    ("", &[Hint]),
];

/// What each kind of work wants to know first. The other topics follow as usual.
fn lead(work: WorkType) -> Template {
    match work {
        WorkType::Troubleshooting => &[
            ("What fails", &[Failure, Blocker]),
            ("What was tried", &[DeadEnd]),
            ("What is known", &[Finding]),
            ("How to run it", &[Used]),
        ],
        WorkType::Implementation => &[
            ("What to build", &[Request, Plan]),
            ("What is left", &[Task, Failure, Next]),
            ("Code in hand", &[Resume, Repository]),
        ],
        WorkType::ArchitectureDesign => &[
            ("Decisions so far", &[Decision]),
            ("Constraints", &[Said]),
            ("Rejected approaches", &[DeadEnd]),
            ("Open questions", &[Question]),
        ],
        WorkType::Exploration => &[
            ("The question", &[Request, Question]),
            ("Found so far", &[Finding]),
            ("Ruled out", &[DeadEnd]),
        ],
        WorkType::Planning => &[
            ("Goal and progress", &[Sprint, Plan]),
            ("Backlog", &[Task, Next]),
            ("In the way", &[Blocker, Failure, Question]),
            ("Delivered", &[Done]),
        ],
        WorkType::Documentation => &[
            ("What changed", &[Done, Repository]),
            ("Reasons to record", &[Decision, Finding]),
            ("Commands to show", &[Used]),
        ],
        WorkType::Discussion => &[
            ("The conversation so far", &[Said, Request]),
            ("Agreed", &[Decision, Plan]),
            ("Open questions", &[Question]),
        ],
        WorkType::Maintenance => &[
            ("State of the tree", &[Repository, Warning]),
            ("What is broken", &[Failure]),
            ("How to check", &[Used]),
            ("Chores", &[Task, Next]),
        ],
        WorkType::Integration => &[
            ("What to connect", &[Request, Plan]),
            ("In the way", &[Blocker, Failure]),
            ("Running and working", &[Process, Used]),
            ("Pitfalls", &[Finding, DeadEnd]),
        ],
        WorkType::Creative => &[
            ("The brief", &[Request]),
            ("Taste and direction", &[Said, Decision]),
            ("Discarded drafts", &[DeadEnd]),
        ],
    }
}

/// The headings of a briefing in order, each with its topics.
pub struct Layout {
    pub sections: Vec<(&'static str, Vec<EntryTopic>)>,
    leading: Vec<EntryTopic>,
}

pub fn of(template: Option<WorkType>) -> Layout {
    let lead = template.map_or(&[][..], lead);
    let leading: Vec<EntryTopic> = lead.iter().flat_map(|(_, topics)| *topics).copied().collect();
    let mut sections = vec![("", vec![Header])];
    for (heading, topics) in USUAL {
        let rest = topics.iter().copied().filter(|topic| !leading.contains(topic));
        sections.push((heading, rest.collect()));
        if topics.contains(&Rule) {
            sections.extend(lead.iter().map(|(heading, topics)| (*heading, topics.to_vec())));
        }
    }
    Layout { sections, leading }
}

impl Layout {
    pub fn section_of(&self, topic: EntryTopic) -> Option<usize> {
        self.sections.iter().position(|(_, topics)| topics.contains(&topic))
    }

    /// The blank line and the heading before a section's first entry.
    pub fn opening(&self, section: usize) -> String {
        match self.sections[section].0 {
            "" => "\n".into(),
            heading => format!("\n## {heading}\n"),
        }
    }

    /// Raises the priority of the topics that the template puts first. The header and the rules
    /// are raised too, so that they stay ahead.
    pub fn emphasise(&self, topic: EntryTopic, base: Priority) -> Priority {
        let stays_first = !self.leading.is_empty() && matches!(topic, Header | Rule);
        if stays_first || self.leading.contains(&topic) { base + TEMPLATE_BONUS } else { base }
    }
}
