//! Breadcrumbs, which name a moment in a session:
//! `s_<session>/c_<cycle>/g_<commit>/p_<prompt>/t_<epoch>`.

use std::fmt::{self, Display};

use chrono::{Local, NaiveDateTime};

use crate::util::{Time, text};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Breadcrumb {
    pub session: Option<String>,
    pub cycle: u32,
    pub commit: Option<String>,
    pub prompt: Option<String>,
    pub epoch: Option<i64>,
}

impl Breadcrumb {
    pub fn new(
        session: Option<&str>,
        cycle: u32,
        commit: Option<&str>,
        prompt: Option<&str>,
        time: Time,
    ) -> Self {
        // The host chooses the ids, so replace any character that would break the format.
        let part = |id: &str, length| {
            text::prefix(id, length).replace(|c: char| c == '/' || !c.is_ascii_graphic(), "-")
        };
        Self {
            session: session.map(|id| part(id, 8)),
            cycle,
            commit: commit.map(|id| part(id, 7)),
            prompt: prompt.map(|id| part(id, 8)),
            epoch: Some(time.timestamp()),
        }
    }

    /// Parses a breadcrumb. Its parts may be in any order, and only `s_` and `c_` are required. The
    /// forms `[CTB:…]` and `C60/session/prompt` are accepted too.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().trim_matches(['[', ']', '`']);
        let text = text.strip_prefix("CTB:").unwrap_or(text).trim();
        Self::parse_legacy(text).or_else(|| Self::parse_parts(text))
    }

    fn parse_legacy(text: &str) -> Option<Self> {
        let mut parts = text.strip_prefix('C')?.split('/');
        let cycle = parts.next()?.parse().ok()?;
        let session = known(parts.next()?);
        Some(Self { cycle, session, prompt: parts.next().and_then(known), ..Self::default() })
    }

    fn parse_parts(text: &str) -> Option<Self> {
        let part = |name| {
            let mut parts = text.split('/').filter_map(|part| part.split_once('_'));
            parts.find(|(prefix, _)| *prefix == name).map(|(_, value)| value)
        };
        Some(Self {
            session: known(part("s")?),
            cycle: part("c")?.parse().ok()?,
            commit: part("g").and_then(known),
            prompt: part("p").and_then(known),
            epoch: part("t").and_then(epoch),
        })
    }
}

fn known(value: &str) -> Option<String> {
    (!matches!(value, "" | "none" | "unknown")).then(|| value.to_owned())
}

fn epoch(value: &str) -> Option<i64> {
    value.parse().ok().or_else(|| {
        let local = NaiveDateTime::parse_from_str(value, "%Y%m%d_%H%M").ok()?;
        Some(local.and_local_timezone(Local).earliest()?.timestamp())
    })
}

impl Display for Breadcrumb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let session = self.session.as_deref().unwrap_or("unknown");
        let commit = self.commit.as_deref().unwrap_or("none");
        let prompt = self.prompt.as_deref().unwrap_or("none");
        write!(f, "s_{session}/c_{}/g_{commit}/p_{prompt}", self.cycle)?;
        self.epoch.map_or(Ok(()), |epoch| write!(f, "/t_{epoch}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_reads_as_the_canonical_one() {
        let whole = "s_7c01d2aa/c_3/g_9e41b07/p_50f3c6d1/t_1767225600";
        for (form, canonical) in [
            (whole, whole),
            ("c_3/s_7c01d2aa/p_50f3c6d1/x_other/t_1767225600/g_9e41b07", whole),
            ("[CTB:s_agent-1c/c_2]", "s_agent-1c/c_2/g_none/p_none"),
            ("s_unknown/c_1/p_none", "s_unknown/c_1/g_none/p_none"),
            ("C60/4107604e/ead030a", "s_4107604e/c_60/g_none/p_ead030a"),
        ] {
            assert_eq!(Breadcrumb::parse(form).unwrap().to_string(), canonical);
        }
        assert!(Breadcrumb::parse("s_a/c_1/t_20251024_2307").unwrap().epoch.is_some());
    }

    #[test]
    fn ranges_and_other_text_are_not_breadcrumbs() {
        for text in ["s_a/c_275-286", "s_a", "src/main.rs", "Cargo/toml", ""] {
            assert_eq!(Breadcrumb::parse(text), None, "{text}");
        }
    }
}
