//! One self-contained HTML page of sessions over time. It renders recaps, and interprets no event.

mod card;
pub mod gather;
mod relations;

use std::hash::{BuildHasher, RandomState};

use serde::Serialize;

pub use card::{Card, CardInput};

use crate::util::Result;

const PAGE: &str = include_str!("page/page.html");
const STYLE: &str = concat!(
    include_str!("page/frame.css"),
    include_str!("page/chart.css"),
    include_str!("page/recap.css"),
);
/// The files share one scope; `start.js` alone runs anything.
const SCRIPT: &str = concat!(
    include_str!("page/basics.js"),
    include_str!("page/axis.js"),
    include_str!("page/layout.js"),
    include_str!("page/chart.js"),
    include_str!("page/overview.js"),
    include_str!("page/recap.js"),
    include_str!("page/view.js"),
    include_str!("page/address.js"),
    include_str!("page/input.js"),
    include_str!("page/start.js"),
);

#[derive(Serialize)]
struct Data {
    sessions: Vec<Card>,
}

/// Whether `head` is the start of a file that [`page`] made. The first kibibyte is enough.
pub fn is_page(head: &str) -> bool {
    head.starts_with("<!doctype html>") && head.contains("<title>hookctl timeline</title>")
}

/// Renders the cards as one HTML page.
pub fn page(mut sessions: Vec<Card>) -> Result<String> {
    sessions.sort_by_key(Card::start);
    relations::unify_topics(&mut sessions);
    relations::cluster(&mut sessions);
    relations::relate(&mut sessions);
    // With no `<` in it, no recorded text can end the element or open a comment.
    let data = serde_json::to_string(&Data { sessions })?.replace('<', "\\u003c");
    let random = |salt: u8| RandomState::new().hash_one(salt);
    let nonce = format!("{:016x}{:016x}", random(0), random(1));
    // The data goes in last, so that nothing in it is taken for a placeholder.
    Ok(PAGE
        .replace("{{nonce}}", &nonce)
        .replace("{{style}}", STYLE)
        .replace("{{script}}", SCRIPT)
        .replace("{{data}}", &data))
}
