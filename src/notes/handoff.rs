//! A handoff: an optional boundary after finished work, with its housekeeping.

use std::collections::HashSet;
use std::process::Stdio;
use std::time::Duration;

use super::NoteWriter;
use crate::documents;
use crate::event::{Author, Body, Handoff, NoteKind, Seq};
use crate::exchange::export;
use crate::git::Checkout;
use crate::recap::{Recap, load};
use crate::util::error::{Error, Result};
use crate::util::{files, text, time};

const GIT_DEADLINE: Duration = Duration::from_secs(20);

pub struct HandoffReport {
    pub seq: Seq,
    pub handoff: Handoff,
    pub temporary_files: usize,
    /// Unticked in the sprint file, but like something that was finished.
    pub sprint_items: Vec<String>,
    pub kept_notes: usize,
    pub docs: Vec<String>,
    /// The new commit, if one was asked for and anything was staged.
    pub commit: Option<String>,
}

pub fn run(
    mut note_writer: NoteWriter,
    message: Option<String>,
    commit: bool,
    author: Author,
) -> Result<HandoffReport> {
    let recap = note_writer
        .session
        .as_ref()
        .map(|session| load::load(note_writer.context, note_writer.store, &session.id));
    let recap = recap.transpose()?.unwrap_or_default();
    let summary = summary(&recap);
    // First, as it can be refused; the handoff is then not marked.
    let commit = if commit {
        commit_staged(&mut note_writer, message.as_deref().unwrap_or(&summary))?
    } else {
        None
    };
    let completed: Vec<_> = recap.tasks.completed().map(|task| task.subject.clone()).collect();
    let open = recap.tasks.open().map(|task| task.subject.clone()).collect();
    let commits = recap.commands.commits.iter().map(|commit| &commit.subject);
    let finished: Vec<&String> = completed.iter().chain(commits).collect();
    let mut sprint_items = documents::read(note_writer.here.root(), &note_writer.context.redactor)
        .sprint
        .map(|sprint| sprint.remaining)
        .unwrap_or_default();
    sprint_items.retain(|item| finished.iter().any(|done| is_alike(item, done)));
    let changed: Vec<_> = recap.files.all.iter().map(|touch| &touch.path).collect();
    let state = load::project_state(note_writer.store, &note_writer.here.places, None)?;
    let is_reusable =
        |kind| matches!(kind, NoteKind::Insight | NoteKind::Pattern | NoteKind::Gotcha);
    let handoff = Handoff { message, author, summary, completed, open };
    let seq = note_writer.record(Body::HandoffMarked(handoff.clone()))?.seq;
    export::catch_up(note_writer.context, note_writer.store, &note_writer.here);
    Ok(HandoffReport {
        seq,
        handoff,
        temporary_files: files::remove_leftovers(&note_writer.context.paths.data),
        sprint_items,
        kept_notes: state.open().iter().filter(|kept| is_reusable(kept.note.kind)).count(),
        docs: documents::docs_mentioning(
            note_writer.here.root(),
            &note_writer.context.redactor,
            &changed,
        ),
        commit,
    })
}

fn summary(recap: &Recap) -> String {
    let counts = [
        (recap.tasks.completed().count(), "task", " done"),
        (recap.tasks.open().count(), "task", " open"),
        (recap.commands.commits.len(), "commit", ""),
        (recap.files.all.len(), "file", " edited"),
        (recap.failures.count(), "check", " failing"),
    ];
    let told = counts
        .iter()
        .filter(|(count, ..)| *count > 0)
        .map(|(count, noun, state)| text::count(*count, noun) + state);
    told.reduce(|all, next| format!("{all}, {next}"))
        .unwrap_or_else(|| "No changes were recorded".into())
}

/// Whether most of the shorter title's words are in the other.
fn is_alike(first: &str, second: &str) -> bool {
    let stems = |title: &str| -> HashSet<String> {
        let words = title.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 3);
        words.map(|word| text::prefix(word, 5).to_lowercase()).collect()
    };
    let (first, second) = (stems(first), stems(second));
    let (shared, shorter) = (first.intersection(&second).count(), first.len().min(second.len()));
    shared * 3 >= shorter * 2 && (shared >= 2 || shared == 1 && first.len() + second.len() <= 3)
}

fn commit_staged(note_writer: &mut NoteWriter, message: &str) -> Result<Option<String>> {
    let checkout: Checkout = note_writer.here.location.checkout.clone().ok_or_else(|| {
        Error::new(format!("{} is not in a git repository", note_writer.here.root().display()))
            .hint("leave out --commit")
    })?;
    if checkout.run(&["diff", "--cached", "--name-only"], GIT_DEADLINE)?.is_empty() {
        return Ok(None);
    }
    let trailer = format!(
        "Breadcrumb: {}",
        note_writer.here.breadcrumb(note_writer.session.as_ref(), time::now())
    );
    let message = note_writer.context.redactor.text(message);
    // No deadline: the user's own commit hooks and signing may take their time.
    let mut git = checkout.git();
    let status = git
        .args(["commit", "--quiet", "-m", &message, "-m", &trailer])
        .stdout(Stdio::from(std::io::stderr()))
        .status()?;
    if !status.success() {
        return Err(Error::new("`git commit` failed, so no handoff was marked")
            .hint("mend what git reported, or leave out --commit"));
    }
    note_writer.here.location.head = checkout.head();
    Ok(note_writer.here.location.head.commit.clone())
}
