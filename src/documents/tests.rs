use std::fs;
use std::io::Write;

use tempfile::TempDir;

use super::*;
use crate::sys::symlink;

fn read(root: &Path) -> ProjectDocuments {
    super::read(root, &Redactor::default())
}

fn project(files: &[(&str, &str)]) -> TempDir {
    let root = tempfile::tempdir().unwrap();
    for (file, text) in files {
        let path = root.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    root
}

#[test]
fn a_project_without_documents_has_nothing_to_say() {
    assert_eq!(read(project(&[("docs", "a file")]).path()), ProjectDocuments::default());
}

#[test]
fn the_last_sprint_is_read_with_its_tasks() {
    let sprint = "\u{feff}# Two\r\n## 🎯 Sprint Goal\r\nShip **fast**\r\nuploads.\r\n\r\n\
        ### TASK-1: Queue\n**Status:** [x]\n- [X] bounded\n- ✅ measured\n\
        ### e001_s02_t02: Retry\n**Status:** [@]\n- [ ] backoff\n```\n- [ ] an example\n```\n";
    let root = project(&[
        ("docs/sprints/SPRINT-1.md", "- [ ] old"),
        ("docs/sprints/SPRINT-2.md", sprint),
        ("docs/sprints/CURRENT-SPRINT.md", "- [ ] older"),
    ]);
    let expected = Sprint {
        file: "docs/sprints/SPRINT-2.md".into(),
        goal: "Ship fast uploads.".into(),
        progress: 67,
        completed: vec!["TASK-1: Queue".into()],
        remaining: vec!["e001_s02_t02: Retry".into()],
    };
    assert_eq!(read(root.path()).sprint, Some(expected));
}

#[test]
fn a_goal_is_found_in_each_of_its_places() {
    for text in [
        "**Sprint Goal**: Ship",
        "## Overview\n- **Goal:** Ship",
        "# A\n## Success Criteria\n- [ ] Ship",
        "# Ship",
    ] {
        assert_eq!(sprint::parse(text).goal, "Ship", "{text}");
    }
}

#[test]
fn the_newest_decisions_come_first() {
    let root = project(&[
        ("docs/adr/ADR-1-a.md", "# Too old"),
        ("docs/adr/0002-b.md", "# 2. B"),
        ("docs/adr/ADR-9-c.md", "---\nstatus: \"Draft\"\n---\n# ADR-9: C"),
        ("docs/adr/ADR-10-d.md", "# ADR-010: D\n## STATUS\n\n**Accepted**\nin May"),
        ("docs/adr/ADR-10-e.md", "# E: more\n**Status**: Proposed"),
        ("docs/adr/ADR-11-f.md", "# F\n**Date:** today\n**status:** rejected"),
        ("docs/adr/ADR-TEMPLATE.md", "# Title"),
    ]);
    let adrs = read(root.path()).adrs;
    let found: Vec<_> =
        adrs.iter().map(|adr| (adr.number, &*adr.title, adr.status.as_deref())).collect();
    assert_eq!(
        found,
        [
            (11, "F", Some("rejected")),
            (10, "E: more", Some("proposed")),
            (10, "D", Some("accepted")),
            (9, "C", Some("draft")),
            (2, "B", None)
        ]
    );
}

#[test]
fn the_newest_handoff_is_read() {
    let text = "---\ncreated: 2026-01-02T03:04:05Z\n---\n## ✅ Completed\n### 1. Queue\n- a detail\n\
        ## In Progress\n- [ ] Retry\n  - a detail\n<!-- - hidden -->\n## Next Session: Deploy\n1. Run `make`";
    let root = project(&[
        (".ginko/sessions/a/archive/2026-01-02-handoff.md", text),
        (".ginko/sessions/b/current.md", &text.replace("2026", "2025")),
    ]);
    let expected = HandoffFile {
        file: ".ginko/sessions/a/archive/2026-01-02-handoff.md".into(),
        time: "2026-01-02T03:04:05Z".parse().ok(),
        completed: vec!["Queue".into()],
        in_progress: vec!["Retry".into()],
        next: vec!["Deploy".into(), "Run `make`".into()],
    };
    assert_eq!(read(root.path()).handoff, Some(expected));
}

#[test]
fn wake_files_come_in_order_and_capped() {
    let long = "word ".repeat(100_000);
    let root = project(&[
        (".claude/memory/active-context.md", &long),
        (".claude/ESSENTIAL.md", "Be \x1b[1mbrief.\n"),
    ]);
    let ProjectDocuments { wake, warnings, .. } = read(root.path());
    assert_eq!((&*wake[0].text, wake[1].text.len()), ("Be brief.", 256 * 1024));
    assert_eq!(
        warnings,
        [".claude/memory/active-context.md is large: only its first 256 KiB were read"]
    );
}

#[test]
fn links_and_pipes_are_refused_with_a_warning() {
    let outside = project(&[("SPRINT-1.md", "# Private")]);
    let root = project(&[
        (".env", "A=1"),
        ("notes.md", "# Inside"),
        ("docs/adr/x", ""),
        (".claude/context/x", ""),
    ]);
    let at = |file| root.path().join(file);
    symlink(outside.path(), at("docs/sprints")).unwrap();
    symlink(outside.path().join("SPRINT-1.md"), at("docs/adr/ADR-1-a.md")).unwrap();
    symlink(at("notes.md"), at("docs/adr/ADR-2-b.md")).unwrap();
    symlink(at(".env"), at(".claude/ESSENTIAL.md")).unwrap();
    let pipe =
        std::process::Command::new("mkfifo").arg(at(".claude/context/active-context.md")).status();
    assert!(pipe.unwrap().success());
    let workspace = read(root.path());
    assert_eq!((workspace.sprint, workspace.adrs.len(), workspace.wake), (None, 1, vec![]));
    assert_eq!(
        workspace.warnings,
        [
            "docs/sprints was not read: a link leads out of the project",
            "docs/adr/ADR-1-a.md was not read: a link leads out of the project",
            ".claude/ESSENTIAL.md was not read: a link leads to a file that is not Markdown",
            ".claude/context/active-context.md was not read: it is not a regular file",
        ]
    );
}

#[test]
fn docs_are_found_by_path_or_telling_name() {
    let root = project(&[
        ("README.md", "See `upload.rs`."),
        ("docs/a.md", "[store](../src/store/mod.rs)"),
        ("docs/b.md", "mod.rs, reupload.rs, tests/upload.rs"),
        ("docs/changed.md", "src/upload.rs"),
        ("node_modules/x/README.md", "src/upload.rs"),
    ]);
    let changed = ["src/upload.rs", "src/store/mod.rs", "docs/changed.md"];
    assert_eq!(
        docs_mentioning(root.path(), &Redactor::default(), &changed),
        ["README.md", "docs/a.md"]
    );
}

#[test]
fn ginkos_own_files_are_read() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/formats/samples/ginko");
    if !samples.exists() {
        let _ = writeln!(std::io::stderr(), "skipped: no third-party sample {}", samples.display());
        return;
    }
    let texts = |folder: &str| {
        let mut files: Vec<_> =
            samples.join(folder).read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
        files.sort();
        files.into_iter().map(|file| {
            (
                file.file_name().unwrap().to_string_lossy().into_owned(),
                fs::read_to_string(file).unwrap(),
            )
        })
    };
    let sprints = texts("sprints").map(|(_, text)| sprint::parse(&text));
    let sprints: Vec<_> = sprints
        .map(|sprint| (sprint.progress, sprint.completed.len(), sprint.remaining.len()))
        .collect();
    assert_eq!(sprints, [(20, 8, 0), (83, 7, 1), (0, 0, 6)]);
    let handoffs = texts("handoffs").map(|(_, text)| HandoffFile::parse(&text));
    let handoffs: Vec<_> = handoffs
        .map(|handoff| (handoff.time.is_some(), handoff.completed.len(), handoff.next.len()))
        .collect();
    assert_eq!(handoffs, [(true, 5, 3), (true, 5, 5)]);
    let root = project(&[("docs/adr/x", "")]);
    texts("adr")
        .for_each(|(name, text)| fs::write(root.path().join("docs/adr").join(name), text).unwrap());
    let statuses: Vec<_> =
        read(root.path()).adrs.into_iter().filter_map(|adr| adr.status).collect();
    assert_eq!(statuses, ["proposed", "accepted", "approved"]);
}
