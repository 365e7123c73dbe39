//! The newest warnings in the diagnostic log. The host hides a hook's stderr, so they show here.

use std::fs;

use chrono::TimeDelta;

use super::{TopicFindings, Verdict, ago};
use crate::config::Paths;
use crate::util::{IoContext, Time, text_file, time};

const MAX_AGE: TimeDelta = TimeDelta::days(7);
const MAX_SHOWN: usize = 5;

pub fn check(topic: &mut TopicFindings, paths: &Paths) {
    let mut log = String::new();
    for path in [paths.older_log(), paths.log()].iter().filter(|path| path.exists()) {
        let bytes = topic.attempt(fs::read(path).cannot("read", path));
        log += &text_file::decode(&bytes.unwrap_or_default());
    }
    let now = time::now();
    // Newest first, each message once.
    let mut warnings: Vec<(Time, &str, usize)> = Vec::new();
    for (time, message) in log.lines().rev().filter_map(warning).filter(|w| now - w.0 < MAX_AGE) {
        match warnings.iter_mut().find(|(_, seen, _)| *seen == message) {
            Some((_, _, count)) => *count += 1,
            None => warnings.push((time, message, 1)),
        }
    }
    for (time, message, count) in warnings.iter().take(MAX_SHOWN) {
        let repeats = if *count > 1 { format!(" ({count} times)") } else { String::new() };
        topic.add(Verdict::Warning, format!("{}{repeats}: {message}", ago(*time)), None);
    }
    match warnings.len().checked_sub(MAX_SHOWN) {
        _ if warnings.is_empty() => topic.fine("no warnings in the last 7 days"),
        Some(more @ 1..) => {
            topic.add(Verdict::Warning, format!("{more} more in {}", paths.log().display()), None);
        }
        _ => {}
    }
}

fn warning(line: &str) -> Option<(Time, &str)> {
    let (time, rest) = line.split_once(' ')?;
    Some((time.parse().ok()?, rest.strip_prefix("warning ")?))
}
