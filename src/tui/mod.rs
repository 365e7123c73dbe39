//! The picker of `resume`: sessions on the left, the selected one's conversation on the right.

mod picker;
mod screen;
mod view;

use std::time::Duration;

use ratatui::crossterm::event::{self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

pub use picker::Picker;
pub use screen::is_available;

use crate::store::Session;
use crate::util::Result;
use screen::Screen;

/// How many rows Page Up and Page Down scroll the conversation.
const SCROLL_ROWS: isize = 10;

enum Outcome {
    Chosen,
    Cancelled,
}

/// Lets the user choose a session. `None` if they leave without one.
pub fn pick(mut picker: Picker) -> Result<Option<Session>> {
    let mut screen = Screen::open()?;
    loop {
        if picker.is_first_search_due() {
            // It may have to build the index, which takes a while and draws a bar of its own.
            screen.draw(|frame| view::draw(frame, &mut picker))?;
            picker.refresh()?;
            screen.repaint()?;
        }
        picker.refresh()?;
        screen.draw(|frame| view::draw(frame, &mut picker))?;
        // Keys that are already waiting are all taken before the next search.
        loop {
            match handle(&mut picker, event::read()?)? {
                Some(Outcome::Chosen) => {
                    return Ok(picker.selected().map(|row| row.session.clone()));
                }
                Some(Outcome::Cancelled) => return Ok(None),
                None if event::poll(Duration::ZERO)? => {}
                None => break,
            }
        }
    }
}

fn handle(picker: &mut Picker, event: Event) -> Result<Option<Outcome>> {
    let KeyEvent { code, modifiers, .. } = match event {
        Event::Key(key) if key.kind != KeyEventKind::Release => key,
        Event::Paste(pasted) => {
            picker.edit(|query| query.push_str(&crate::util::text::one_line(&pasted, 200)));
            return Ok(None);
        }
        _ => return Ok(None),
    };
    match (code, modifiers.contains(KeyModifiers::CONTROL)) {
        (KeyCode::Esc, _) | (KeyCode::Char('c' | 'd' | 'g'), true) => {
            return Ok(Some(Outcome::Cancelled));
        }
        (KeyCode::Enter, _) | (KeyCode::Char('j'), true) => {
            picker.refresh()?;
            return Ok(picker.selected().map(|_| Outcome::Chosen));
        }
        (KeyCode::Up, _) | (KeyCode::Char('p'), true) => picker.step(-1)?,
        (KeyCode::Down, _) | (KeyCode::Char('n'), true) => picker.step(1)?,
        (KeyCode::PageUp, _) => picker.scrolled -= SCROLL_ROWS,
        (KeyCode::PageDown, _) => picker.scrolled += SCROLL_ROWS,
        (KeyCode::Tab, _) => picker.switch_scope(),
        (KeyCode::Backspace, _) | (KeyCode::Char('h'), true) => {
            picker.edit(|query| _ = query.pop())
        }
        (KeyCode::Char('u'), true) => picker.edit(String::clear),
        (KeyCode::Char('w'), true) => picker.edit(|query| {
            query.truncate(query.trim_end().trim_end_matches(|c| c != ' ').len());
        }),
        (KeyCode::Char(typed), false) if !typed.is_control() => picker.edit(|it| it.push(typed)),
        _ => {}
    }
    Ok(None)
}
