//! Messages typed while the agent worked. Older clients hand one over in the middle of the turn
//! and write no row for it: only their queue's log has its text.

use super::row::Blocks;
use super::stamp::{Moments, RowContext};
use super::words;
use crate::event::RemarkOccasion;

const MAX_WAITING: usize = 32;

struct Queued {
    /// `None` for one of the client's own.
    typed: Option<String>,
    stamp: RowContext,
}

#[derive(Default)]
pub struct Queue {
    waiting: Vec<Queued>,
    /// Taken out for the model; a newer client's row for it may still follow.
    handed_over: Vec<Queued>,
}

impl Queue {
    pub fn operate(&mut self, operation: &str, content: Blocks, stamp: &RowContext) {
        let is_own = content.text.starts_with("{\"task_id\"") || content.text.starts_with('/');
        let typed = words::typed(&content.text).filter(|_| !is_own);
        match operation {
            "enqueue" if self.waiting.len() < MAX_WAITING => {
                self.waiting.push(Queued { typed, stamp: stamp.clone() });
            }
            "dequeue" if !self.waiting.is_empty() => drop(self.waiting.remove(0)),
            "remove" => {
                // A notice can wait for the turn's end while a person's message passes it.
                let found = match content.text.is_empty() {
                    true => self.waiting.iter().position(|queued| queued.typed.is_some()),
                    false => self.waiting.iter().position(|queued| queued.typed == typed),
                };
                self.handed_over.extend(found.map(|at| self.waiting.remove(at)));
            }
            "popAll" => self.waiting.clear(),
            _ => {}
        }
    }

    /// This text has a row of its own.
    pub fn delivered(&mut self, text: &str) {
        for list in [&mut self.handed_over, &mut self.waiting] {
            list.retain(|queued| queued.typed.as_deref() != Some(text));
        }
    }

    /// The model has answered, so no row will come for what it was handed.
    pub fn settle(&mut self, out: &mut Moments) {
        for Queued { typed, stamp } in self.handed_over.drain(..) {
            out.extend(typed.map(|text| words::remark(&stamp, &text, RemarkOccasion::MidTurn)));
        }
    }
}
