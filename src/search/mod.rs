//! Text search. The index only proposes events; each is checked and ranked on its stored text.

mod document;
mod index;
mod query;
mod rank;
pub mod semantic;
mod sessions;
mod snippet;

pub use document::searchable_text;
pub use index::{commits_of, edits_of};
pub use query::Query;
pub use rank::hits;
pub use sessions::{SessionHit, sessions};
pub use snippet::{heading, snippet};
