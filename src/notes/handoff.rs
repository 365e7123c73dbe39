//! A handoff: an optional boundary after finished work, with its housekeeping.

use std::collections::HashSet;
use std::process::Stdio;
use std::time::Duration;

use super::NoteWriter;
use crate::documents;
use crate::event::{Author, Body, Handoff, NoteKind, Seq};
use crate::exchange::export;
use crate::git::Checkout;
use crate::recap::other_runs::OtherRuns;
use crate::recap::{Recap, load};
use crate::util::{Error, Result, files, text, time};

const GIT_TIMEOUT: Duration = Duration::from_secs(20);

pub struct HandoffReport {
    pub seq: Seq,
    pub handoff: Handoff,
    pub temporary_files: usize,
    /// Unticked items of the sprint file that resemble a finished task or commit.
    pub sprint_items: Vec<String>,
    pub kept_notes: usize,
    pub docs: Vec<String>,
    /// The new commit, if one was asked for and anything was staged.
    pub commit: Option<String>,
}

/// Records a handoff that sums up the writer's session. With `commit`, first commits what is
/// staged. `is_guess` means that the caller named no session and runs in none.
pub fn run(
    mut writer: NoteWriter,
    message: Option<String>,
    commit: bool,
    is_guess: bool,
    author: Author,
) -> Result<HandoffReport> {
    let (context, store) = (writer.context, writer.store);
    // A session that was only guessed may be another branch's, and this handoff is not about that.
    let branch = writer.here.location.head.branch.clone();
    writer.session.take_if(|session| {
        let is_foreign = branch.is_some_and(|ours| !session.was_on(&ours));
        is_guess && session.place != writer.here.id && is_foreign
    });
    let recap = writer.session.as_ref().map(|session| load::load(context, store, &session.id));
    let mut recap = recap.transpose()?.unwrap_or_default();
    if let Some(session) = &writer.session {
        OtherRuns::update(store, session, &mut recap.failures)?;
    }
    let summary = summary(&recap);
    // Commit first, so that no handoff is recorded if git refuses.
    let commit = if commit {
        commit_staged(&mut writer, message.as_deref().unwrap_or(&summary))?
    } else {
        None
    };
    let completed: Vec<_> = recap.tasks.completed().map(|task| task.subject.clone()).collect();
    let open = recap.tasks.open().map(|task| task.subject.clone()).collect();
    let commits = recap.commands.commits.iter().map(|commit| &commit.subject);
    let finished: Vec<&String> = completed.iter().chain(commits).collect();
    let sprint = documents::read(writer.here.root(), &context.redactor).sprint;
    let mut sprint_items = sprint.map(|sprint| sprint.remaining).unwrap_or_default();
    sprint_items.retain(|item| finished.iter().any(|done| is_alike(item, done)));
    let changed: Vec<_> = recap.files.all.iter().map(|touch| &touch.path).collect();
    let state = load::project_state(store, &writer.here.places, None)?;
    let is_reusable =
        |kind| matches!(kind, NoteKind::Insight | NoteKind::Pattern | NoteKind::Gotcha);
    let handoff = Handoff { message, author, summary, completed, open };
    let seq = writer.record(Body::HandoffMarked(handoff.clone()))?.seq;
    export::catch_up(context, store, &writer.here);
    Ok(HandoffReport {
        seq,
        handoff,
        temporary_files: files::remove_leftovers(&context.paths.data),
        sprint_items,
        kept_notes: state.open().iter().filter(|kept| is_reusable(kept.note.kind)).count(),
        docs: documents::docs_mentioning(writer.here.root(), &context.redactor, &changed),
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
        (recap.failures.count_last_seen(), "check", " last seen failing"),
    ];
    let parts = counts
        .iter()
        .filter(|(count, ..)| *count > 0)
        .map(|(count, noun, state)| text::count(*count, noun) + state);
    parts
        .reduce(|all, next| format!("{all}, {next}"))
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

fn commit_staged(writer: &mut NoteWriter, message: &str) -> Result<Option<String>> {
    let checkout: Checkout = writer.here.location.checkout.clone().ok_or_else(|| {
        Error::new(format!("{} is not in a git repository", writer.here.root().display()))
            .hint("leave out --commit")
    })?;
    if checkout.run(&["diff", "--cached", "--name-only"], GIT_TIMEOUT)?.is_empty() {
        return Ok(None);
    }
    let trailer =
        format!("Breadcrumb: {}", writer.here.breadcrumb(writer.session.as_ref(), time::now()));
    let message = writer.context.redactor.text(message);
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
    writer.here.location.head = checkout.head();
    Ok(writer.here.location.head.commit.clone())
}
