//! Progress of long work, on stderr if that is a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// With fewer steps than this, the work is over before a bar could be read.
const MIN_STEPS: u64 = 2000;

/// A bar over many quick steps, such as events. It clears itself when dropped.
pub fn bar(label: &'static str, steps: u64) -> ProgressBar {
    if steps < MIN_STEPS {
        return ProgressBar::hidden();
    }
    slow_bar(label, steps)
}

/// A bar over steps that take long enough for even a few to be worth showing.
pub fn slow_bar(label: &'static str, steps: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {human_pos}/{human_len} {eta}");
    ProgressBar::new(steps)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_message(label)
        .with_finish(ProgressFinish::AndClear)
}
