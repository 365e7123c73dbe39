//! A table that fits the terminal: the last column takes what room is left.

use std::io::Write;

use anstyle::Style;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::Output;
use crate::util::{Result, text};

const GAP: usize = 2;
const CELL_LIMIT: usize = 300;
/// Rows are aligned this many at a time, so that a long listing streams.
const ROWS_AT_ONCE: usize = 500;

pub struct Table {
    output: Output,
    headings: Option<Vec<String>>,
    rows: Vec<Vec<String>>,
    widths: Vec<usize>,
    max_width: Option<usize>,
    is_empty: bool,
}

impl Table {
    pub fn new(headings: &[&str]) -> Self {
        Self {
            output: Output::new(),
            headings: Some(headings.iter().map(|&heading| heading.to_owned()).collect()),
            rows: Vec::new(),
            widths: headings.iter().map(|heading| heading.width()).collect(),
            max_width: super::max_width(),
            is_empty: true,
        }
    }

    pub fn row(&mut self, cells: Vec<String>) -> Result<()> {
        let cells: Vec<_> = cells.iter().map(|cell| text::one_line(cell, CELL_LIMIT)).collect();
        for (width, cell) in self.widths.iter_mut().zip(&cells) {
            *width = cell.width().max(*width);
        }
        self.rows.push(cells);
        self.is_empty = false;
        if self.rows.len() >= ROWS_AT_ONCE { self.flush() } else { Ok(()) }
    }

    /// A line under the last row, outside the columns.
    pub fn detail(&mut self, line: &str) {
        self.rows.push(vec![format!("    {}", text::one_line(line, CELL_LIMIT))]);
    }

    pub fn is_empty(&self) -> bool {
        self.is_empty
    }

    /// Prints the rows so far. A table with no rows prints nothing.
    pub fn flush(&mut self) -> Result<()> {
        if let Some(headings) = self.headings.take_if(|_| !self.is_empty) {
            let style = if super::has_colour() { Style::new().bold() } else { Style::new() };
            let line = self.line(&headings);
            writeln!(self.output.0, "{style}{line}{style:#}")?;
        }
        for row in std::mem::take(&mut self.rows) {
            let line = self.line(&row);
            self.output.line(line)?;
        }
        self.output.flush()
    }

    /// Prints the rows, or `if_empty` when there are none.
    pub fn finish(mut self, if_empty: &str) -> Result<()> {
        if self.is_empty {
            self.output.line(if_empty)?;
        }
        self.flush()
    }

    fn line(&self, cells: &[String]) -> String {
        let padded = |(cell, width): (&String, &usize)| {
            cell.clone() + &" ".repeat((width + GAP).saturating_sub(cell.width()))
        };
        let line: String = cells.iter().zip(&self.widths).map(padded).collect();
        fit(line.trim_end(), self.max_width.unwrap_or(usize::MAX))
    }
}

fn fit(line: &str, max_width: usize) -> String {
    if line.width() <= max_width {
        return line.to_owned();
    }
    let mut used = 1;
    let fits = |grapheme: &&str| {
        used += grapheme.width();
        used <= max_width
    };
    line.graphemes(true).take_while(fits).chain(["…"]).collect()
}
