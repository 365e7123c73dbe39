//! Progress of long work, on stderr if that is a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Fewer steps than this are over before a bar could be read.
const WORTH_SHOWING: u64 = 2000;

/// A bar over many quick steps, such as events. It clears itself when dropped.
pub fn bar(label: &'static str, steps: u64) -> ProgressBar {
    if steps < WORTH_SHOWING {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{msg} {wide_bar} {human_pos}/{human_len} {eta}");
    ProgressBar::new(steps)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_message(label)
        .with_finish(ProgressFinish::AndClear)
}
