//! A user and a password as a pair, after words of logging in: "sign in as admin / …".

use super::speech::is_password_like;
use super::value::{self, is_name_char};
use super::{Hit, head, listed, offset};

/// How much of the line after the hit may hold the pair.
const MAX_DISTANCE: usize = 160;
/// Words that introduce a pair. Without spaces around its slash, a pair could as well be a path.
const INTRODUCERS: &str = "with as using use is are mit con avec";

pub fn pair(hit: Hit<'_>) -> Option<&str> {
    let line = head(hit.after(), MAX_DISTANCE).lines().next()?;
    if !line.starts_with([' ', ':', '*', 's']) {
        return None;
    }
    line.match_indices(['/', ':']).find_map(|(at, sign)| {
        let (before, after) = (&line[..at], &line[at + 1..]);
        let is_spaced = sign == "/" && before.ends_with(' ') && after.starts_with(' ');
        let (before, after) =
            if is_spaced { (before.trim_end(), &after[1..]) } else { (before, after) };
        let user = before.rsplit(' ').next()?;
        let lead = before[..offset(user, before)].trim_end_matches([' ', '*']);
        let is_introduced = lead.ends_with(':') || listed(INTRODUCERS, lead.rsplit(' ').next()?);
        let password = unwrapped(after.split(' ').next()?);
        let is_strong = value::has_every_class(password) && !password.contains(['-', '_', '.']);
        let is_pair = is_user(unwrapped(user))
            && password.len() >= 6
            && is_password_like(password)
            && !value::is_placeholder(password)
            && if is_spaced { is_introduced || is_strong } else { is_introduced && is_strong };
        is_pair.then_some(password)
    })
}

fn unwrapped(word: &str) -> &str {
    word.trim_matches(['`', '"', '\'', '*', '(', ')', ',', ';', '.'])
}

fn is_user(word: &str) -> bool {
    word.starts_with(char::is_alphabetic)
        && word.chars().all(|c| is_name_char(c) || "@.+".contains(c))
}
