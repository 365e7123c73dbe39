//! The current sprint: its goal, progress and tasks.

use super::markdown::{self, Block, BlockKind, Markdown, line};
use super::project::DocumentReader;

const FOLDER: &str = "docs/sprints";
const OLDER_NAME: &str = "CURRENT-SPRINT.md";

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sprint {
    pub file: String,
    /// The stated goal, or else the document's title.
    pub goal: String,
    /// The percentage of checkboxes that are ticked, or of tasks done if there are no checkboxes.
    pub progress: u8,
    /// The headings of finished tasks, or the ticked checkboxes if there are no tasks.
    pub completed: Vec<String>,
    pub remaining: Vec<String>,
}

/// Reads the last `SPRINT-*.md` in order of name, or else `CURRENT-SPRINT.md`.
pub fn current(project: &mut DocumentReader) -> Option<Sprint> {
    let names = project.list(FOLDER);
    let last = names.iter().rfind(|name| name.starts_with("SPRINT-") && name.ends_with(".md"));
    let name = last.or_else(|| names.iter().find(|name| *name == OLDER_NAME))?;
    let file = format!("{FOLDER}/{name}");
    let sprint = parse(&project.read(&file)?);
    Some(Sprint { file, ..sprint })
}

pub fn parse(text: &str) -> Sprint {
    let document = Markdown::parse(text);
    let boxes = document.blocks.iter().filter_map(Block::checkbox);
    let boxes: Vec<_> = boxes.map(|(mark, text)| (mark == 'x', line(text))).collect();
    let tasks: Vec<_> = (0..document.blocks.len()).filter_map(|at| task(&document, at)).collect();
    let counted = if boxes.is_empty() { &tasks } else { &boxes };
    let done = counted.iter().filter(|(done, _)| *done).count();
    let progress = (done * 100 + counted.len() / 2).checked_div(counted.len()).unwrap_or(0);
    let listed = if tasks.is_empty() { &boxes } else { &tasks };
    let with = |wanted: bool| {
        listed.iter().filter(|(done, _)| *done == wanted).map(|(_, text)| text.clone()).collect()
    };
    Sprint {
        file: String::new(),
        goal: goal(&document).unwrap_or_default(),
        progress: progress.try_into().unwrap_or(100),
        completed: with(true),
        remaining: with(false),
    }
}

fn goal(document: &Markdown) -> Option<String> {
    let paragraph =
        document.section("Sprint Goal").iter().find(|block| block.kind == BlockKind::Paragraph);
    let first_box = || document.section("Success Criteria").iter().find_map(Block::checkbox);
    paragraph
        .map(|block| line(&block.text))
        .or_else(|| markdown::field(&document.blocks, "Sprint Goal"))
        .or_else(|| markdown::field(document.section("Overview"), "Goal"))
        .or_else(|| first_box().map(|(_, text)| line(text)))
        .or_else(|| document.blocks.iter().find_map(Block::title).map(line))
}

/// If the block at `at` is a heading such as `TASK-3: title` or `e017_s02_t01: title`, returns
/// whether that task is done, and its title.
fn task(document: &Markdown, at: usize) -> Option<(bool, String)> {
    let heading = document.blocks.get(at)?;
    let title = heading.title()?;
    let (id, _) = title.split_once(':')?;
    let id = id.to_lowercase();
    let stem = id.trim_end_matches(|c: char| c.is_ascii_digit());
    if !(id.starts_with("task-")
        || stem.len() < id.len() && (stem.ends_with("_t") || stem == "task "))
    {
        return None;
    }
    let body = document.under(at);
    let done = match markdown::field(body, "Status").map(|status| status.to_lowercase()) {
        Some(status) => markdown::checkbox(&status).map_or_else(
            || status.starts_with("complete") || status.starts_with("done"),
            |(mark, _)| mark == 'x',
        ),
        None => {
            let mut marks = body.iter().filter_map(Block::checkbox).peekable();
            heading.text.contains('✅')
                || marks.peek().is_some() && marks.all(|(mark, _)| mark == 'x')
        }
    };
    Some((done, line(title)))
}
