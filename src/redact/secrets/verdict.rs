//! Decides whether the value given to a name like `password` is a secret, code or a placeholder.

use super::assignment::Form;
use super::names::{SecretKind, kind, words};
use super::value::{self, Value};
use super::{listed, speech};

/// Whether `value` is a secret, given the kind of its name and the form of the assignment.
pub fn is_secret(name: &str, kind: SecretKind, form: Form, value: &Value) -> bool {
    let text = value.text;
    // Generated passwords are tested first, because they can look like a path, a placeholder or
    // code.
    let is_whole = value.quoted || value.ends_line();
    let is_password = kind == SecretKind::Password && form != Form::Doubtful;
    if is_password && is_whole && value::is_generated(text) {
        return true;
    }
    text.len() >= 3
        && looks_secret(name, kind, form, value)
        && !value::is_placeholder(text)
        && !text.contains("://")
}

fn looks_secret(name: &str, kind: SecretKind, form: Form, value: &Value) -> bool {
    let text = value.text;
    let all_caps = |text: &str| !text.contains(|c: char| c.is_lowercase());

    if form == Form::Doubtful {
        // Not the next name in a list: `("password", "address2")`.
        let is_name = text
            .trim_end_matches(|c: char| c.is_ascii_digit())
            .chars()
            .all(|c| c.is_lowercase() || c == '_');
        let is_password_like = speech::is_password_like(text)
            && text.len() >= 8
            && !text.contains(['_', '='])
            && !text.contains("assw")
            && (!is_name || !name.is_empty() && all_caps(name));
        let is_random = value::is_random(text) && (!value::is_identifier(text) || all_caps(name));
        return kind != SecretKind::Vague && is_random
            || kind == SecretKind::Password && is_password_like;
    }
    if kind == SecretKind::Vague && value::is_camel_case(text) {
        // A test's name after `PASS:`, or a map's key.
        return false;
    }
    if value::is_random(text) {
        return kind != SecretKind::Vague
            || !value::is_identifier(text)
            || all_caps(name) && name.len() > 4;
    }
    let may_be_code = !value.quoted && form != Form::Literal;
    if kind == SecretKind::Vague || may_be_code && value::is_code(text) {
        return false;
    }
    let password = kind == SecretKind::Password;
    if may_be_code && text.contains('_') && self::kind(text) == Some(kind) {
        return false;
    }
    if text.contains(' ') {
        // A passphrase, unless it reads as a label or a message.
        let mut words = text.split(' ').map(|word| word.trim_end_matches(['.', ':', '!', ',']));
        let label = |word| listed("password passphrase + or", word) || value::is_prose(word);
        let labels = words.clone().filter(|word| label(word)).count();
        return password
            && text.starts_with(char::is_alphanumeric)
            && (labels == 0 || labels == 1 && words.nth(3).is_some() && !text.contains("assword"));
    }
    if value::is_mixed(text) {
        // A lexer's or a theme's token: `Colon2`, `1*char`, `#d0d0d0`.
        let is_lexer_token = !password
            && (text.starts_with('#') || !value.quoted && form == Form::Spaced && text.len() < 8);
        return !is_lexer_token && text.len() >= if password { 4 } else { 6 };
    }
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        return text.len() >= if password { 4 } else { 10 };
    }
    // The value is a plain word or an identifier. One that resembles the name is probably a
    // variable, as in `password = user_password`.
    let lower = |name| words(name).map(str::to_ascii_lowercase).collect::<Vec<_>>();
    let (own, other) = (lower(name), lower(text));
    let is_reference =
        own.first() == other.first() || self::kind(text).is_some() && other.len() > 1;
    let qualified = own.len() > 1 || all_caps(name) || name.eq_ignore_ascii_case("secret");
    if other.is_empty() || !password && (!qualified || text.len() < 8) {
        return false;
    }
    if all_caps(text) {
        // Capitals usually name a constant. The exception is a single unusual word outside code.
        let is_word = text.len() >= 6 && other.len() == 1 && self::kind(text).is_none();
        let is_text = value.quoted || form == Form::Literal && !value.rest.starts_with([',', ')']);
        return password && is_word && is_text && !value::is_prose(&text.to_lowercase());
    }
    if value.quoted {
        let names_a_setting = is_reference && name.ends_with("token") && !text.contains('-');
        return !own.starts_with(&other)
            && !names_a_setting
            && text.starts_with(char::is_alphanumeric);
    }
    let one_word = text.chars().all(|c| c.is_lowercase() || c == '-');
    let in_call = value.rest.starts_with([',', ')']);
    !value::is_prose(text)
        && match form {
            Form::Literal => !(in_call && (is_reference || value::is_code(text))),
            Form::Tight => password && one_word && !in_call && !is_reference,
            Form::Spaced if all_caps(name) => value.ends_line() && !text.contains('_'),
            Form::Spaced | Form::Doubtful => password && one_word && value.ends_line(),
        }
}
