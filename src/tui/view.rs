//! Draws the picker.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Borders, List, ListItem, Padding, Paragraph};
use unicode_width::UnicodeWidthStr;

use super::picker::{MATCH_MARK, Picker, Row};
use crate::inspect::conversation::{Entry, EntryKind};
use crate::inspect::report::{ago, minute};
use crate::util::text;

const PROMPT: &str = "Search: ";
const SELECTED: &str = "▌ ";
/// A narrower terminal shows only the list.
const MIN_WIDTH_FOR_TWO: u16 = 60;
/// How much of a snippet stays before its first match.
const SNIPPET_LEAD_BYTES: usize = 16;

pub fn draw(frame: &mut Frame, picker: &mut Picker) {
    let rows = [Constraint::Length(1), Constraint::Fill(1), Constraint::Length(1)];
    let [top, middle, bottom] = Layout::vertical(rows).areas(frame.area());
    draw_query(frame, picker, top);
    let rules =
        Block::new().borders(Borders::TOP | Borders::BOTTOM).border_style(Style::new().dim());
    let body = rules.inner(middle);
    frame.render_widget(rules, middle);
    if picker.is_first_search_due() || picker.rows.is_empty() {
        frame.render_widget(Paragraph::new(why_empty(picker)).dim(), body);
    } else if body.width < MIN_WIDTH_FOR_TWO {
        draw_list(frame, picker, body);
    } else {
        let columns = [Constraint::Percentage(48), Constraint::Fill(1)];
        let [left, right] = Layout::horizontal(columns).areas(body);
        draw_list(frame, picker, left);
        draw_conversation(frame, picker, right);
    }
    let other = if picker.is_all { "this project" } else { "all projects" };
    let keys = [
        ("Enter", "resume"),
        ("↑↓", "select"),
        ("Tab", other),
        ("PgUp/PgDn", "read"),
        ("Esc", "quit"),
    ];
    let keys = keys.into_iter().flat_map(|(key, job)| [key.bold(), format!(" {job}  ").dim()]);
    frame.render_widget(Line::from_iter(keys), bottom);
}

fn why_empty(picker: &Picker) -> &'static str {
    match picker.is_all {
        _ if picker.is_first_search_due() => "Searching…",
        true => "No sessions match.",
        false => "No sessions match in this project. Tab looks in all.",
    }
}

fn draw_query(frame: &mut Frame, picker: &Picker, area: Rect) {
    let scope = if picker.is_all { " all projects" } else { " this project" };
    let columns = [Constraint::Fill(1), Constraint::Length(scope.len() as u16)];
    let [left, right] = Layout::horizontal(columns).areas(area);
    let line = Line::from_iter([PROMPT.bold(), picker.query.as_str().into()]);
    // A long query scrolls, so that its end and the cursor stay in view.
    let end = u16::try_from(line.width()).unwrap_or(u16::MAX);
    let hidden = end.saturating_sub(left.width.saturating_sub(1));
    frame.render_widget(Paragraph::new(line).scroll((0, hidden)), left);
    frame.render_widget(scope.cyan(), right);
    frame.set_cursor_position((left.x + (end - hidden), left.y));
}

fn draw_list(frame: &mut Frame, picker: &mut Picker, area: Rect) {
    let width = usize::from(area.width).saturating_sub(SELECTED.width() + 1);
    let items = picker.rows.iter().map(|row| list_item(row, width, picker.is_all));
    let list = List::new(items.collect::<Vec<_>>())
        .block(Block::new().padding(Padding::right(1)))
        .highlight_symbol(Line::from(SELECTED).cyan())
        .repeat_highlight_symbol(true)
        .highlight_style(Style::new().bold());
    frame.render_stateful_widget(list, area, &mut picker.list);
}

fn list_item(row: &Row, width: usize, with_folder: bool) -> ListItem<'static> {
    let session = &row.session;
    let mut facts = vec![if row.is_live { "live".into() } else { ago(session.last) }];
    facts.extend(with_folder.then(|| row.folder.clone()));
    facts.extend(session.branch().map(Into::into));
    let title = if row.title.is_empty() { &session.id } else { &row.title };
    let mut lines = vec![
        Line::from(text::one_line(title, width)),
        Line::from(text::one_line(&facts.join(" · "), width)).dim(),
    ];
    if let Some((_, snippet)) = &row.found {
        let mut parts = snippet.split(MATCH_MARK);
        let before = parts.next().unwrap_or_default();
        let lead = match text::tail(before, SNIPPET_LEAD_BYTES) {
            lead if lead.len() < before.len() && snippet.contains(MATCH_MARK) => {
                format!("…{}", lead.split_once(' ').map_or(lead, |(_, whole_words)| whole_words))
            }
            _ => before.to_owned(),
        };
        let styles = [Style::new().yellow(), Style::new().dim()].into_iter().cycle();
        let rest = parts.zip(styles).map(|(part, style)| Span::styled(part.to_owned(), style));
        lines.extend([Line::from_iter([lead.dim()].into_iter().chain(rest)), Line::default()]);
    }
    ListItem::new(lines)
}

/// It opens at the match, or else at the end, where the session stopped.
fn draw_conversation(frame: &mut Frame, picker: &mut Picker, area: Rect) {
    let block = Block::new().borders(Borders::LEFT).border_style(Style::new().dim());
    let block = block.padding(Padding::left(1));
    let inner = block.inner(area);
    frame.render_widget(block, area);
    let found = picker.selected().and_then(|row| row.found.as_ref()).map(|found| found.0);
    let (mut lines, mut opening, mut last_speaker) = (Vec::new(), usize::MAX, None);
    for entry in &picker.conversation {
        let is_new_speaker = entry.speaker().is_some() && entry.speaker() != last_speaker;
        if is_new_speaker && !lines.is_empty() {
            lines.push(Line::default());
        }
        if found.is_some_and(|found| entry.seq <= found) {
            opening = lines.len();
        }
        if is_new_speaker {
            last_speaker = entry.speaker();
            lines.push(heading(entry));
        }
        lines.extend(wrapped(entry, inner.width.into()));
    }
    let last_top = lines.len().saturating_sub(inner.height.into());
    let opening = opening.min(last_top);
    let top = opening.saturating_add_signed(picker.scrolled).min(last_top);
    picker.scrolled = top.cast_signed() - opening.cast_signed();
    let shown: Vec<_> = lines.into_iter().skip(top).take(inner.height.into()).collect();
    frame.render_widget(Paragraph::new(shown), inner);
}

fn heading(entry: &Entry) -> Line<'static> {
    let speaker = entry.speaker().unwrap_or_default().bold();
    let is_users = matches!(entry.kind, EntryKind::User | EntryKind::Pasted);
    let speaker = if is_users { speaker.cyan() } else { speaker.green() };
    Line::from_iter([speaker, format!("  {}", minute(entry.time)).dim()])
}

fn wrapped(entry: &Entry, width: usize) -> Vec<Line<'static>> {
    let is_faint = entry.withdrawn || entry.kind == EntryKind::Activity;
    let style = if is_faint { Style::new().dim() } else { Style::new() };
    let said = text::printable(entry.text.trim()).replace('\t', "  ");
    let rows = textwrap::wrap(&said, width.max(1));
    rows.into_iter().map(|row| Line::styled(row.into_owned(), style)).collect()
}
