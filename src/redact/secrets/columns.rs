//! Secrets in a table, known by the heading of their column: Markdown, a database's output, CSV.

use std::ops::Range;

use super::names::{self, SecretKind};
use super::speech::is_password_like;
use super::{MASK, listed, offset, table, value};

/// Two spaces part the columns of a listing that is aligned.
const SEPARATORS: [&str; 6] = ["|", "│", "\t", ",", ";", "  "];
const MAX_HEADER_BYTES: usize = 400;
const MAX_HEADING_BYTES: usize = 40;
const USER_HEADINGS: &str = "user username login account email e-mail";

struct Header {
    separator: &'static str,
    /// For each column, the kind of secret that it holds.
    kinds: Vec<Option<SecretKind>>,
    /// Beside a user's name, even a plain word is a password.
    has_user: bool,
}

/// Where the secret cells are, in order.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    let mut header: Option<Header> = None;
    let mut lines = text.lines().peekable();
    while let Some(line) = lines.next() {
        let is_rule = !line.is_empty() && !line.contains(char::is_alphanumeric);
        match &header {
            Some(_) if is_rule => {}
            Some(header) if cells(line, header.separator).count() == header.kinds.len() => {
                let row = cells(line, header.separator).zip(&header.kinds);
                let found =
                    row.filter(|(cell, kind)| kind.is_some_and(|it| header.hides(cell, it)));
                let range = |cell: &str| offset(cell, text)..offset(cell, text) + cell.len();
                secrets.extend(found.map(|(cell, _)| range(cell)));
            }
            _ => header = lines.peek().and_then(|_| Header::read(line)),
        }
    }
    secrets
}

fn cells<'a>(line: &'a str, separator: &'a str) -> impl Iterator<Item = &'a str> + Clone {
    let cells = line.split(separator).map(|cell| cell.trim_matches([' ', '*', '`', '"']));
    cells.filter(move |cell| separator != "  " || !cell.is_empty())
}

impl Header {
    fn read(line: &str) -> Option<Self> {
        // Code has brackets, and a space after its commas.
        let is_code = line.contains(['=', '{', '[', ':']) || line.contains(", ");
        if line.len() > MAX_HEADER_BYTES || is_code {
            return None;
        }
        let separator = SEPARATORS.into_iter().find(|it| line.trim().contains(it))?;
        let headings = cells(line, separator);
        let kinds: Vec<_> = headings.clone().map(kind_of_column).collect();
        let has_user = headings.clone().any(|heading| listed(USER_HEADINGS, heading));
        let is_short = headings.clone().all(|heading| heading.len() <= MAX_HEADING_BYTES);
        (is_short && kinds.iter().any(Option::is_some)).then_some(Self {
            separator,
            kinds,
            has_user,
        })
    }

    fn hides(&self, cell: &str, kind: SecretKind) -> bool {
        let is_password = kind == SecretKind::Password
            && (is_password_like(cell)
                || value::is_generated(cell)
                || self.has_user && !value::is_prose(&cell.to_lowercase()));
        cell.len() >= 5
            && !cell.contains(' ')
            && !cell.contains(MASK)
            && !value::is_placeholder(cell)
            && (is_password || value::is_random(cell))
    }
}

fn kind_of_column(heading: &str) -> Option<SecretKind> {
    if heading.len() > MAX_HEADING_BYTES {
        return None;
    }
    let lower = heading.to_lowercase();
    if lower == "pass" || table::nouns().any(|noun| lower.ends_with(noun)) {
        return Some(SecretKind::Password);
    }
    // The full test is slow, and most headings have none of these.
    let may_be = ["pass", "pw", "key", "token", "secret"].iter().any(|it| lower.contains(it));
    may_be.then(|| names::asked_for(heading))?
}
