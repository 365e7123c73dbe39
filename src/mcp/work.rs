//! The tools that tell the work by branch.

use serde::Deserialize;

use super::paging::PageRequest;
use super::tools::ToolRequest;
use crate::inspect::work;
use crate::util::Result;

const BRANCHES_PER_PAGE: usize = 10;
const LINE_LIMIT: usize = 200;
const NO_WORK: &str = "No sessions match.";

pub fn status(call: &ToolRequest) -> Result<String> {
    #[derive(Default, Deserialize)]
    #[serde(default, deny_unknown_fields)]
    struct Arguments {
        page: PageRequest,
    }
    let (selection, filter, Arguments { page }) = call.selected()?;
    let limit = page.fetch_limit(BRANCHES_PER_PAGE);
    let status = work::status::gather(&call.context, &call.store, &selection, &filter, limit)?;
    if status.branches.is_empty() {
        return Ok(NO_WORK.into());
    }
    page.of_items(&status.branches, BRANCHES_PER_PAGE, |branch| {
        let heading = branch.heading(selection.all || status.has_several_folders());
        Ok(format!("{heading}\n  {}", branch.lines(LINE_LIMIT).join("\n  ")))
    })
}

pub fn report(call: &ToolRequest) -> Result<String> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Arguments {}
    let (selection, filter, Arguments {}) = call.selected()?;
    let lines = work::report::DEFAULT_LINES;
    let page = work::report::page(&call.context, &call.store, &selection, &filter, lines)?;
    Ok(page.unwrap_or(NO_WORK.into()))
}
