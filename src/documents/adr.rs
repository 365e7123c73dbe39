//! Architecture decision records.

use super::markdown::{self, BlockKind, Markdown, line};
use super::project::DocumentReader;

const FOLDER: &str = "docs/adr";
const NEWEST: usize = 5;

/// One architecture decision record in `docs/adr`.
#[derive(Debug, Clone, PartialEq)]
pub struct Adr {
    pub number: u32,
    /// Without the leading `ADR-12:`.
    pub title: String,
    /// In lower case.
    pub status: Option<String>,
    pub file: String,
}

/// The records with the highest numbers, highest first.
pub fn newest(project: &mut DocumentReader) -> Vec<Adr> {
    let mut names: Vec<_> =
        project.list(FOLDER).into_iter().filter_map(|name| Some((number(&name)?, name))).collect();
    names.sort();
    let read = |(number, name): (u32, String)| {
        let file = format!("{FOLDER}/{name}");
        let document = Markdown::parse(&project.read(&file)?);
        Some(Adr {
            number,
            title: title(&document).unwrap_or_else(|| line(&name)),
            status: status(&document),
            file,
        })
    };
    names.into_iter().rev().take(NEWEST).filter_map(read).collect()
}

/// The number in `ADR-012-slug.md`, or in `0012-slug.md` as adr-tools names them.
fn number(name: &str) -> Option<u32> {
    let stem = name.strip_suffix(".md")?;
    stem.strip_prefix("ADR-").unwrap_or(stem).split('-').next()?.parse().ok()
}

fn title(document: &Markdown) -> Option<String> {
    let heading = &document.blocks.iter().find(|block| block.kind == BlockKind::Heading(1))?.text;
    let is_id = |id: &str| {
        id.trim_start_matches("ADR").trim_start_matches(['-', ' ']).parse::<u32>().is_ok()
    };
    let without_id = heading.split_once([':', '.']).filter(|(id, _)| is_id(id));
    Some(line(without_id.map_or(heading, |(_, title)| title)))
}

fn status(document: &Markdown) -> Option<String> {
    let section = document.section("Status");
    let status = document
        .front("status")
        .or_else(|| markdown::field(section, "Status"))
        .or_else(|| section.first()?.text.lines().next().map(line))
        .or_else(|| markdown::field(&document.blocks, "Status"))?;
    Some(status.to_lowercase())
}
