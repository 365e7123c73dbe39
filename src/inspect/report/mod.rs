//! Events and sessions as pages of text, for a terminal or for an agent. No I/O.

mod event;
mod session;

pub use event::{event_in_full, event_line, quote_start};
pub use session::{RecapItem, SessionRecap, item, open as open_items, requests, session_recap};

use chrono::{Datelike, Local};

use crate::recap::EventRef;
use crate::util::{Time, text, time};

/// A page being written.
#[derive(Default)]
pub struct Page(String);

impl Page {
    pub fn line(&mut self, line: impl AsRef<str>) {
        self.0.push_str(line.as_ref().trim_end());
        self.0.push('\n');
    }

    /// A blank line, unless there is one.
    pub fn gap(&mut self) {
        if !self.0.is_empty() && !self.0.ends_with("\n\n") {
            self.0.push('\n');
        }
    }

    pub fn heading(&mut self, title: impl AsRef<str>) {
        self.gap();
        self.line(format!("## {}", title.as_ref()));
    }

    /// A list under a heading. An empty one is left out.
    pub fn list(&mut self, title: &str, items: impl IntoIterator<Item = String>) {
        for (number, item) in items.into_iter().enumerate() {
            if number == 0 {
                self.heading(title);
            }
            self.line(format!("- {}", text::one_line(&item, usize::MAX)));
        }
    }

    /// Recorded text, set off so that it cannot pass for a part of the page.
    pub fn quote(&mut self, text: &str) {
        text.trim_end().lines().for_each(|line| self.line(format!("> {line}")));
    }

    /// Printable, and with no newline at the end.
    pub fn finish(self) -> String {
        text::printable(self.0.trim_end()).into_owned()
    }
}

/// "Mar 01 14:30:00 #412".
pub fn stamp(mark: EventRef) -> String {
    format!("{} #{}", text::local_time(mark.time), mark.seq)
}

/// "Mar 01 14:30", with the year only if it is not this one.
pub fn minute(time: Time) -> String {
    let local = time.with_timezone(&Local);
    let is_this_year = local.year() == Local::now().year();
    local.format(if is_this_year { "%b %d %H:%M" } else { "%Y-%m-%d %H:%M" }).to_string()
}

/// "5 min ago", "3 days ago", or the time itself if it is long past or still to come.
pub fn ago(then: Time) -> String {
    let age = time::now() - then;
    match age.num_minutes() {
        0 => "just now".into(),
        minutes @ 1..60 => format!("{minutes} min ago"),
        60.. if age.num_days() < 1 => format!("{} ago", text::count(age.num_hours(), "hour")),
        60.. if age.num_days() < 14 => format!("{} ago", text::count(age.num_days(), "day")),
        _ => minute(then),
    }
}
