//! Takes over the terminal, and gives it back however the program ends: by returning, by a panic or
//! by a signal. It draws on stderr, so that `$(hookctl resume --print)` works.

use std::io::{self, BufWriter, IsTerminal, Stderr};
use std::sync::atomic::{AtomicBool, Ordering};

use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use ratatui::crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use ratatui::crossterm::{cursor, execute};
use ratatui::{Frame, Terminal};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::config::env_text;
use crate::util::Result;

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

pub struct Screen(Terminal<CrosstermBackend<BufWriter<Stderr>>>);

/// Whether a person is at a terminal that can show the picker.
pub fn is_available() -> bool {
    io::stdin().is_terminal()
        && io::stderr().is_terminal()
        && env_text("TERM").is_none_or(|name| name != "dumb")
}

impl Screen {
    pub fn open() -> Result<Self> {
        let report_panic = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report_panic(panic);
        }));
        let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
        std::thread::Builder::new().spawn(move || {
            for signal in signals.forever() {
                // Holding the lock keeps a frame from being drawn on the restored screen.
                let _stderr = io::stderr().lock();
                restore();
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        })?;
        let screen = Self(Terminal::new(CrosstermBackend::new(BufWriter::new(io::stderr())))?);
        IS_TAKEN.store(true, Ordering::SeqCst);
        terminal::enable_raw_mode()?;
        execute!(io::stderr(), EnterAlternateScreen, EnableBracketedPaste)?;
        Ok(screen)
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame)) -> Result<()> {
        self.0.draw(draw)?;
        Ok(())
    }

    /// Makes the next frame paint every cell, after something else has written to the terminal.
    pub fn repaint(&mut self) -> Result<()> {
        let size = self.0.size()?;
        Ok(self.0.resize(size.into())?)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

/// Failures are ignored: they mean that the terminal is gone.
fn restore() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        let _ = terminal::disable_raw_mode();
        let _ = execute!(io::stderr(), DisableBracketedPaste, LeaveAlternateScreen, cursor::Show);
    }
}
