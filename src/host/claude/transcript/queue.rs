//! Recovers messages that were typed while the agent worked. Older clients pass such a message to
//! the model in mid-turn and write no row for it, so only the queue operations have its text.

use super::context::{EventQueue, RowContext};
use super::row::Blocks;
use super::words;
use crate::event::RemarkOccasion;

const MAX_WAITING: usize = 32;

struct Queued {
    /// What the user typed. `None` for a message that the client queued itself.
    typed: Option<String>,
    context: RowContext,
}

/// The client's message queue, replayed from the transcript's `queue-operation` rows.
#[derive(Default)]
pub struct Queue {
    waiting: Vec<Queued>,
    /// Messages that were passed to the model. A newer client may still write a row for them.
    handed_over: Vec<Queued>,
}

impl Queue {
    /// Replays one queue operation.
    pub fn apply(&mut self, operation: &str, content: Blocks, context: &RowContext) {
        let is_own = content.text.starts_with("{\"task_id\"") || content.text.starts_with('/');
        let typed = words::typed(&content.text).filter(|_| !is_own);
        match operation {
            "enqueue" if self.waiting.len() < MAX_WAITING => {
                self.waiting.push(Queued { typed, context: context.clone() });
            }
            "dequeue" if !self.waiting.is_empty() => drop(self.waiting.remove(0)),
            "remove" => {
                // An operation without text removes the first typed message, because that can
                // overtake a notice that waits for the end of the turn.
                let found = self.waiting.iter().position(|queued| {
                    if content.text.is_empty() {
                        queued.typed.is_some()
                    } else {
                        queued.typed == typed
                    }
                });
                self.handed_over.extend(found.map(|at| self.waiting.remove(at)));
            }
            "popAll" => self.waiting.clear(),
            _ => {}
        }
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty() && self.handed_over.is_empty()
    }

    /// Forgets a message that turned out to have a row of its own.
    pub fn delivered(&mut self, text: &str) {
        for list in [&mut self.handed_over, &mut self.waiting] {
            list.retain(|queued| queued.typed.as_deref() != Some(text));
        }
    }

    /// Emits the messages that were passed to the model. Call it once the model has answered, as no
    /// row will come for them after that.
    pub fn flush(&mut self, out: &mut EventQueue) {
        for Queued { typed, context } in self.handed_over.drain(..) {
            out.extend(typed.map(|text| words::remark(&context, &text, RemarkOccasion::MidTurn)));
        }
    }
}
