//! Finds the few sentences of an agent's message that are worth quoting.

use std::ops::Range;

use super::{Cues, is_list_item, is_question, split};
use crate::util::text;

/// A sentence this short, such as "Reproduced.", only announces the next.
const ANNOUNCEMENT_BYTES: usize = 40;
/// A passage stops growing at this length.
const PASSAGE_BYTES: usize = 120;
/// How far into a report its opening reaches, after a greeting and a title.
const OPENING_BYTES: usize = 400;
/// A longer report has several parts, and the first does not speak for the others.
const SHORT_REPORT_BYTES: usize = 2000;
/// A longer heading is about one part of a report, even if it has the word "summary".
const MAX_HEADING_WORDS: usize = 4;
const QUOTE_LIMIT: usize = 420;

/// A sentence of prose or a heading. Code, tables and rules are left out.
pub struct Line<'a> {
    pub range: Range<usize>,
    pub text: &'a str,
    pub cues: Cues,
    pub is_heading: bool,
    pub is_in_list: bool,
    /// Something that was left out stands between it and the line before.
    follows_gap: bool,
}

impl Line<'_> {
    /// It names a file, an identifier or a number.
    pub fn is_specific(&self) -> bool {
        let is_name = |word: &str| {
            let word = word.trim_matches(|c: char| !c.is_alphanumeric());
            word.contains(['/', '_', '.', '(']) || word.contains(|c: char| c.is_ascii_digit())
        };
        self.text.contains('`') || self.text.split_whitespace().skip(1).any(is_name)
    }

    /// "Perfect!", and other sentences that only lead to the next.
    pub fn is_lead_in(&self) -> bool {
        let is_exclamation = self.text.ends_with('!') && self.text.len() < ANNOUNCEMENT_BYTES;
        self.is_heading || self.cues.is_acknowledgement || is_exclamation || self.announces()
    }

    /// It ends with a colon, so what it has to say stands after it.
    pub fn announces(&self) -> bool {
        self.text.trim_end_matches('*').ends_with([':', '：'])
    }

    /// It says something about the work, and not only about the agent's own progress with it.
    pub fn is_informative(&self) -> bool {
        let is_narration = self.cues.narrates && !self.is_specific();
        !self.is_lead_in() && !is_narration && !is_question(self.text)
    }
}

pub fn lines(message: &str) -> Vec<Line<'_>> {
    let (mut lines, mut follows_gap) = (Vec::new(), false);
    for span in split(message) {
        let text = &message[span.range.clone()];
        if span.is_pasted
            || text.starts_with(['|', '[']) && !text.ends_with('.')
            || !text.contains(char::is_alphabetic)
        {
            follows_gap = true;
            continue;
        }
        let line_start = message[..span.range.start].rfind('\n').map_or(0, |at| at + 1);
        let is_bold = text.starts_with("**") && text.ends_with("**") && !text.ends_with(".**");
        let is_heading = message[line_start..].starts_with('#')
            || (is_bold && line_start == span.range.start && text.matches("**").count() == 2);
        let start = message[line_start..].trim_start().trim_start_matches("**");
        let is_in_list = !is_heading && is_list_item(start);
        let follows_gap = std::mem::take(&mut follows_gap);
        lines.push(Line {
            range: span.range,
            text,
            cues: Cues::of(text),
            is_heading,
            is_in_list,
            follows_gap,
        });
    }
    lines
}

/// Whether a message ends by naming more to do, or by asking.
pub fn leaves_work(message: &str) -> bool {
    lines(message).last().is_some_and(|last| last.cues.looks_ahead || is_question(last.text))
}

/// Sentences on one line.
pub fn quote(lines: &[Line]) -> String {
    let texts: Vec<_> =
        lines.iter().filter(|line| !line.is_heading).map(|line| line.text).collect();
    text::one_line(&texts.join(" "), QUOTE_LIMIT)
}

/// The first line, and as many after it as it needs to say something. `None` if it leads to code
/// or a table, which cannot be quoted in a line.
fn passage(lines: &[Line]) -> Option<String> {
    let first = lines.first()?;
    let mut end = 1;
    while let Some(next) = lines.get(end).filter(|next| !next.follows_gap && !next.is_heading) {
        let last = &lines[end - 1];
        let is_short = last.range.end - first.range.start < PASSAGE_BYTES;
        // Half of a list would pass for the whole, so one is quoted only if it was announced.
        let goes_on = match next.is_in_list {
            true => first.is_lead_in() || first.is_in_list,
            false => {
                last.is_lead_in() || (is_short && !is_question(next.text) && !next.announces())
            }
        };
        if !goes_on {
            break;
        }
        end += 1;
    }
    let end = lines[..end].iter().rposition(|line| !line.is_lead_in())? + 1;
    let says_something = |quote: &String| {
        quote.len() >= ANNOUNCEMENT_BYTES
            || (quote.len() > ANNOUNCEMENT_BYTES / 2 && !first.is_heading)
    };
    Some(quote(&lines[..end])).filter(says_something)
}

/// The passage that gives a cause: the sentence with the cue, or those under a heading that has it.
pub fn cause(lines: &[Line]) -> Option<String> {
    let explains = |line: &Line| {
        line.cues.explains && !is_question(line.text) && !line.text.starts_with(['-', '•'])
    };
    (0..lines.len()).filter(|&at| explains(&lines[at])).find_map(|at| passage(&lines[at..]))
}

/// What a report comes to: how its summing-up begins, or else its first informative passage.
pub fn conclusion(report: &str) -> Option<String> {
    let lines = lines(report);
    if report.len() <= PASSAGE_BYTES * 2 {
        let start = lines.iter().position(Line::is_informative)?;
        return Some(quote(&lines[start..]));
    }
    // Only prose concludes. A list or a label under the heading is more detail.
    let is_label = |line: &Line| {
        line.text.starts_with("**") && [":**", "**:"].iter().any(|end| line.text.contains(end))
    };
    let opens = |&at: &usize| {
        let line = &lines[at];
        line.is_informative() && !line.is_in_list && !is_label(line) && !line.cues.is_first_person
    };
    let summed_up = (1..lines.len()).rev().filter(opens).find(|&at| {
        let heading = &lines[at - 1];
        let is_title = heading.text.split_whitespace().count() > MAX_HEADING_WORDS;
        heading.is_heading && heading.cues.concludes && !is_title && !lines[at].follows_gap
    });
    // Without one, only the opening can stand for the whole. Further on is detail.
    let opening = || (0..lines.len()).take_while(|&at| lines[at].range.start < OPENING_BYTES);
    // What stands before the first heading is mostly the subagent clearing its throat.
    let body = lines.iter().position(|line| line.is_heading).unwrap_or(0);
    let first = || {
        let at = opening().filter(opens).find(|&at| at >= body || lines[at].is_specific())?;
        (at == 0 || report.len() <= SHORT_REPORT_BYTES).then_some(at)
    };
    passage(&lines[summed_up.or_else(first)?..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cause_is_the_sentence_that_gives_it() {
        let of = |message| cause(&lines(message));
        let under_heading = "**Root cause**\n\nThe lease ends a minute before the slowest job does.\n\n## Fix\nRenew it.";
        assert_eq!(
            of(under_heading).unwrap(),
            "The lease ends a minute before the slowest job does."
        );
        assert_eq!(of("The problem is here:\n```\nlet a = b;\n```\nShall I go on?"), None);
    }

    #[test]
    fn a_conclusion_is_taken_from_the_summing_up() {
        let detail = "The module reads `config.toml` once and keeps it in a static. ".repeat(5);
        let report = format!(
            "Great! Now I have what I need.\n\n## Details\n{detail}\n\n## Verdict\nNothing reloads the settings."
        );
        assert_eq!(conclusion(&report).unwrap(), "Nothing reloads the settings.");
        assert_eq!(conclusion("Perfect! Now I have enough information."), None);
    }
}
