//! Text search. The index only proposes events; each is checked and ranked on its stored text.

mod candidates;
mod document;
mod hits;
mod index;
mod lookup;
mod phrase;
mod query;
mod rank;
mod score;
pub mod semantic;
mod sessions;
mod snippet;

pub use document::searchable_text;
pub use hits::{Hit, Hits};
pub use lookup::{commits_of, edits_of, prompts_of};
pub use query::Query;
pub use rank::hits;
pub use sessions::sessions;
pub use snippet::snippet;
