//! Edits a JSON file in place: every byte outside the edit stays as it was.

mod parse;
mod style;
#[cfg(test)]
mod tests;

use std::ops::Range;

use serde_json::{Value, json};

use crate::util::{Error, Result};
use parse::Node;
use style::Style;

/// Object keys and array indexes, from the root down.
pub type Keys<'a> = [&'a str];

#[derive(Debug, Clone, Default)]
pub struct JsonDocument {
    text: String,
    /// `text` with its comments and byte-order mark turned into spaces.
    plain: String,
    comments: Vec<Range<usize>>,
    /// `None` in a file that holds nothing.
    value: Option<Value>,
}

impl JsonDocument {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn has_comments(&self) -> bool {
        !self.comments.is_empty()
    }

    pub fn get(&self, keys: &Keys) -> Option<&Value> {
        keys.iter().try_fold(self.value.as_ref()?, |value, key| match value {
            Value::Array(items) => items.get(key.parse::<usize>().ok()?),
            other => other.get(key),
        })
    }

    /// The list at `keys`; empty if there is none.
    pub fn items(&self, keys: &Keys) -> &[Value] {
        self.get(keys).and_then(Value::as_array).map_or(&[], Vec::as_slice)
    }

    /// Sets a value, making any objects above it.
    pub fn set(&mut self, keys: &Keys, value: &Value) -> Result<()> {
        if self.get(keys) == Some(value) {
            return Ok(());
        }
        let Some((key, above)) = keys.split_last() else { return self.set_root(value) };
        if let (Some(node), Some(parent)) = (self.node(keys), self.node(above)) {
            let new = self.style_in(&parent).at(&self.text, node.span.start).render(value);
            return self.splice(&[(node.span, &new)]);
        }
        match (self.get(above), self.node(above)) {
            (Some(Value::Object(_)), Some(parent)) if !self.is_blank(&parent) => {
                self.append(&parent, Some(key), value)
            }
            (None | Some(Value::Null | Value::Object(_)), _) => {
                self.set(above, &json!({*key: value}))
            }
            _ => Err(self.wrong_type(above, "an object")),
        }
    }

    /// Adds to the end of a list, making it if need be.
    pub fn push(&mut self, keys: &Keys, value: &Value) -> Result<()> {
        match (self.get(keys), self.node(keys)) {
            (Some(Value::Array(_)), Some(list)) if !self.is_blank(&list) => {
                self.append(&list, None, value)
            }
            (None | Some(Value::Null | Value::Array(_)), _) => self.set(keys, &json!([value])),
            _ => Err(self.wrong_type(keys, "a list")),
        }
    }

    /// Undoes `set` or `push`. A parent that becomes empty is removed too, unless it was empty or
    /// null in `original`. In that case its original text is restored.
    pub fn remove(&mut self, keys: &Keys, original: Option<&JsonDocument>) -> Result<()> {
        let Some(node) = self.node(keys) else { return Ok(()) };
        if let Some(blank) = original.and_then(|original| original.blank_at(keys)) {
            return self.splice(&[(node.span, blank)]);
        }
        let Some((_, above)) = keys.split_last() else { return self.remove_root(&node, original) };
        let Some(parent) = self.node(above) else { return Ok(()) };
        if parent.members.len() == 1 && !self.has_comment_in(&parent, Some(&node)) {
            return self.remove(above, original);
        }
        self.cut(&parent, &node)
    }

    fn set_root(&mut self, value: &Value) -> Result<()> {
        let style = Style::of(&self.text, None);
        match self.node(&[]) {
            Some(root) => self.splice(&[(root.span, &style.render(value))]),
            None => {
                let (end, newline) = (self.text.len(), style.newline);
                let gap = if self.ends_in_line_comment(end) { newline } else { "" };
                self.splice(&[(end..end, &format!("{gap}{}{newline}", style.render(value)))])
            }
        }
    }

    fn remove_root(&mut self, root: &Node, original: Option<&JsonDocument>) -> Result<()> {
        let rest = format!("{}{}", &self.text[..root.span.start], &self.text[root.span.end..]);
        match original {
            Some(original) if original.value.is_none() && original.text.trim() == rest.trim() => {
                *self = original.clone();
            }
            None if rest.trim().is_empty() => *self = Self::default(),
            _ => self.splice(&[(root.span.clone(), "{}")])?,
        }
        Ok(())
    }

    fn append(&mut self, parent: &Node, key: Option<&str>, value: &Value) -> Result<()> {
        // After any comment that follows the last member, as that comment is about it.
        let at = self.text[..parent.span.end - 1].trim_end().len();
        let mut style = self.style_in(parent);
        style.one_line &= !self.ends_in_line_comment(at);
        let style = match parent.members.first() {
            Some(first) => style.at(&self.text, first.start),
            None => style.at(&self.text, parent.span.start).deeper(),
        };
        let member = style.member(key, value);
        match parent.members.last() {
            Some(last) => self.splice(&[(last.end..last.end, ","), (at..at, &member)]),
            None => self.splice(&[(at..at, &member)]),
        }
    }

    /// Takes a member out of its parent, with the space before it and one comma.
    fn cut(&mut self, parent: &Node, node: &Node) -> Result<()> {
        let Some(member) = parent.members.iter().find(|member| member.end == node.span.end) else {
            return Ok(());
        };
        let mut start = self.text[..member.start].trim_end().len();
        let rest_of_line = self.text[member.end..].lines().next().unwrap_or_default();
        if self.ends_in_line_comment(start) && !matches!(rest_of_line.trim(), "" | ",") {
            start = member.start;
        }
        let next = self.plain.len() - self.plain[member.end..].trim_start().len();
        let previous = self.plain[..member.start].trim_end().len() - 1;
        let member = (start..member.end, "");
        match [next, previous].into_iter().find(|&at| self.plain[at..].starts_with(',')) {
            Some(comma) if comma == next => self.splice(&[member, (comma..comma + 1, "")]),
            Some(comma) => self.splice(&[(comma..comma + 1, ""), member]),
            None => self.splice(&[member]),
        }
    }

    /// Applies sorted edits that do not overlap, and checks that the result is still JSON.
    fn splice(&mut self, edits: &[(Range<usize>, &str)]) -> Result<()> {
        let mut text = self.text.clone();
        for (span, new) in edits.iter().rev() {
            text.replace_range(span.clone(), new);
        }
        *self = Self::parse(text)?;
        Ok(())
    }

    fn style_in(&self, parent: &Node) -> Style {
        let first_key = self.node(&[]).and_then(|root| root.members.first().map(|key| key.start));
        let mut style = Style::of(&self.text, first_key);
        let first = parent.members.first();
        style.one_line =
            first.is_some_and(|first| !self.text[parent.span.start..first.start].contains('\n'));
        style
    }

    /// The spelling of the `null`, `{}` or `[]` at `keys`.
    fn blank_at(&self, keys: &Keys) -> Option<&str> {
        let container = matches!(self.get(keys)?, Value::Null | Value::Array(_) | Value::Object(_));
        // Skip list items: the same index may be a different item in another version of the file.
        let in_list =
            keys.split_last().and_then(|(_, above)| self.get(above)?.as_array()).is_some();
        let node = self.node(keys).filter(|node| container && !in_list && self.is_blank(node))?;
        Some(&self.text[node.span])
    }

    fn is_blank(&self, node: &Node) -> bool {
        node.members.is_empty() && !self.has_comment_in(node, None)
    }

    fn has_comment_in(&self, node: &Node, except: Option<&Node>) -> bool {
        let inside = |node: &Node, comment: &Range<usize>| node.span.contains(&comment.start);
        self.comments.iter().any(|c| inside(node, c) && !except.is_some_and(|skip| inside(skip, c)))
    }

    fn ends_in_line_comment(&self, end: usize) -> bool {
        let reaches = |comment: &&Range<usize>| comment.start < end && end <= comment.end;
        self.comments.iter().filter(reaches).any(|c| self.text[c.start..].starts_with("//"))
    }

    fn wrong_type(&self, keys: &Keys, wanted: &str) -> Error {
        let at = self.node(keys).map_or(0, |node| node.span.start);
        let name =
            if keys.is_empty() { "the file".into() } else { format!("`{}`", keys.join(".")) };
        parse::error_at(&self.text, at, &format!("{name} is not {wanted}"))
    }
}
