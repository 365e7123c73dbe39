//! Reads JSON, with comments and a byte-order mark allowed, and finds where its values lie.

use std::ops::Range;

use jsonc_parser::ast::Value as Ast;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions, parse_to_ast};

use super::{JsonDocument, Keys};
use crate::util::{Error, Result};

const BOM: &str = "\u{feff}";

/// Where a value lies in the text.
pub struct Node {
    pub span: Range<usize>,
    /// An array's items, or an object's keys each with its value.
    pub members: Vec<Range<usize>>,
}

impl JsonDocument {
    /// An error's message starts with `LINE:COLUMN: `.
    pub fn parse(text: String) -> Result<Self> {
        let mut plain = text.clone();
        if text.starts_with(BOM) {
            blank(&mut plain, 0..BOM.len());
        }
        let collect =
            CollectOptions { comments: CommentCollectionStrategy::Separate, tokens: false };
        let parsed = parse_to_ast(&plain, &collect, &ParseOptions::default())
            .map_err(|error| error_at(&text, error.range().start, &error.kind().to_string()))?;
        let groups = parsed.comments.iter().flat_map(|comments| comments.values());
        let comments: Vec<_> = groups.flat_map(|group| group.iter().map(span)).collect();
        for comment in &comments {
            blank(&mut plain, comment.clone());
        }
        // Parse again strictly: `jsonc_parser` accepts mistakes that the hosts reject, such as a
        // trailing comma.
        let value = match plain.trim() {
            "" => None,
            _ => Some(serde_json::from_str(&plain).map_err(strict_error)?),
        };
        Ok(Self { text, plain, comments, value })
    }

    pub(super) fn node(&self, keys: &Keys) -> Option<Node> {
        let parsed = parse_to_ast(&self.plain, &Default::default(), &Default::default()).ok()?;
        let found = keys.iter().try_fold(parsed.value.as_ref()?, |value, key| match value {
            // Of two equal keys the last counts, as in the hosts.
            Ast::Object(object) => {
                Some(&object.properties.iter().rfind(|member| member.name.as_str() == *key)?.value)
            }
            Ast::Array(array) => array.elements.get(key.parse::<usize>().ok()?),
            _ => None,
        })?;
        let members = match found {
            Ast::Object(object) => object.properties.iter().map(span).collect(),
            Ast::Array(array) => array.elements.iter().map(span).collect(),
            _ => Vec::new(),
        };
        Some(Node { span: span(found), members })
    }
}

pub fn error_at(text: &str, at: usize, cause: &str) -> Error {
    let before = text.get(..at).unwrap_or(text).trim_start_matches(BOM);
    let line = before.matches('\n').count() + 1;
    let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
    Error::new(format!("{line}:{column}: {cause}"))
}

fn strict_error(error: serde_json::Error) -> Error {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
    Error::new(format!("{}:{}: {cause}", error.line(), error.column()))
}

fn span(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}

/// Turns every byte but a newline into a space, so that offsets and line numbers stay the same.
fn blank(text: &mut String, span: Range<usize>) {
    let space = |byte| if byte == b'\n' { '\n' } else { ' ' };
    let spaces: String = text[span.clone()].bytes().map(space).collect();
    text.replace_range(span, &spaces);
}
