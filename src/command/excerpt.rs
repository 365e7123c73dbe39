//! Shortens a command's output without losing the lines that say what failed.

use std::borrow::Cow;

use crate::util::text;

/// The failing lines get at most this fraction of the room. The rest is for the two ends.
const SHARE_OF_FAILURES: usize = 3;
const LINE_BYTES: usize = 200;
const FAILURE_STARTS: [&str; 11] = [
    "FAIL", "--- FAIL", "(fail)", "not ok", "ERROR", "error:", "error[", "panic:", "E  ", "● ", "✗",
];
/// The end of the note that stands for what was cut.
const CUT_NOTE: &str = " bytes cut …]\n";

/// The start and the end of an output, and the first failing lines between them, in `limit` bytes.
pub fn keeping_failures(output: &str, limit: usize) -> Cow<'_, str> {
    let room = limit / SHARE_OF_FAILURES;
    let plain = text::head_and_tail(output, limit);
    let ends = text::head_and_tail(output, limit - room);
    let Some((head, tail)) = ends.split_once(CUT_NOTE).filter(|_| output.len() > limit) else {
        return plain;
    };
    let gap = "[…]\n";
    let mut kept = String::new();
    for line in output.lines().map(str::trim).filter(|line| reports_failure(line)) {
        let line = text::prefix(line, LINE_BYTES);
        if kept.len() + line.len() + 1 + gap.len() > room {
            break;
        }
        if !ends.contains(line) && !kept.contains(line) {
            kept.extend([line, "\n"]);
        }
    }
    if kept.is_empty() { plain } else { [head, CUT_NOTE, &kept, gap, tail].concat().into() }
}

/// Whether a stored text has lost its middle.
pub fn is_cut(text: &str) -> bool {
    text.contains(CUT_NOTE)
}

fn reports_failure(line: &str) -> bool {
    FAILURE_STARTS.iter().any(|start| line.starts_with(start))
        || line.ends_with("FAILED")
        || line.contains(": error")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn failing_lines_outlast_the_cut() {
        let noise = "loading a fixture\n".repeat(500);
        let failures: String = (0..200).map(|n| format!("--- FAIL: TestCase{n}\n")).collect();
        let output = format!("start\n{noise}{failures}{noise}end");
        let cut = keeping_failures(&output, 2048);
        assert!(
            cut.len() <= 2048 && is_cut(&cut) && cut.contains("--- FAIL: TestCase0\n"),
            "{cut}"
        );
        assert!(cut.starts_with("start") && cut.ends_with("end"));
        assert_eq!(keeping_failures(&cut, 2048), cut);
        assert_eq!(keeping_failures(&noise, 2048), text::head_and_tail(&noise, 2048));
    }
}
