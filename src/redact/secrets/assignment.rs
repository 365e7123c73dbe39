//! The ways in which a name is given its value.

use super::names::{SecretKind, kind};
use super::value::{Value, is_name_char};
use super::{head, skip_blanks, span, tail};

/// How a value was given.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// `NAME=value` or `--name value`: what follows is text, not code.
    Literal,
    /// `name=value`
    Tight,
    /// `name: value` or `name = value`
    Spaced,
    /// The link between name and value is uncertain, as in `("name", "value")` or after an unusual
    /// name. The value itself must look like a secret.
    Doubtful,
}

/// Recognises an assignment to `name`, given the text before and after it. Returns its form and the
/// text from the start of the value.
pub fn assignment<'a>(before: &str, name: &str, rest: &'a str) -> Option<(Form, &'a str)> {
    let all_caps = !name.contains(|c: char| c.is_ascii_lowercase());
    let flag = name.starts_with('-');
    if before.ends_with('<') {
        // An XML element: `<password>value</password>`.
        let given = rest.strip_prefix('>')?;
        return head(given, 400).contains("</").then_some((Form::Literal, given));
    }
    let closed = head(rest, 3).trim_start_matches(['\\', '"', '\'', ']', '*', '`']);
    let after_name = &rest[head(rest, 3).len() - closed.len()..];
    let quoted_next = after_name.strip_prefix(',').map(skip_blanks).filter(|_| after_name != rest);
    if let Some(given) = quoted_next.filter(|given| given.starts_with(['"', '\''])) {
        // In JSON, the name may be one field's value and the secret the next one's.
        if !given[1..].starts_with("value") {
            return Some((if flag { Form::Literal } else { Form::Doubtful }, given));
        }
    }
    // A list of variables: `name: DB_PASSWORD`, then `value: …`.
    let next = head(after_name, 60).trim_start_matches([',', ' ', '\n', '"']);
    if next.starts_with("value") && (all_caps || after_name != rest) {
        let start = head(after_name, 60).len() - next.len() + "value".len();
        let given = after_name[start..].strip_prefix('"').unwrap_or(&after_name[start..]);
        let form = if all_caps { Form::Spaced } else { Form::Doubtful };
        return Some((form, skip_blanks(given.strip_prefix([':', '='])?)));
    }
    // A default in code, or a column of a listing.
    let default = [" || ", " ?? "].iter().find_map(|sign| after_name.strip_prefix(sign));
    let column =
        rest.strip_prefix('\t').filter(|given| all_caps && !given.starts_with(['=', '\t']));
    if let Some(given) = default.filter(|given| given.starts_with(['"', '\''])).or(column) {
        return Some((Form::Doubtful, given));
    }
    // A row of a table.
    if let Some(given) = skip_blanks(after_name).strip_prefix("| ") {
        let given = skip_blanks(given);
        let is_cell = skip_blanks(Value::read(given)?.rest).starts_with('|');
        return is_cell.then_some((Form::Doubtful, given));
    }
    let spaced = skip_blanks(after_name);
    let signs = ["===", "==", ":=", "=>", "?=", ":-", ":**", "=", ":"];
    let Some(sign) = signs.into_iter().find(|sign| spaced.starts_with(sign)) else {
        let given = rest.strip_prefix(' ').filter(|given| !given.starts_with(['-', ' ', '|', '>']));
        return given
            .filter(|_| flag || before.ends_with("ENV "))
            .map(|given| (Form::Literal, given));
    };
    let tight = &spaced[sign.len()..];
    let given = skip_blanks(tight);
    if matches!(sign, "=" | ":-") && spaced.len() == rest.len() {
        return Some((if all_caps || flag { Form::Literal } else { Form::Tight }, tight));
    }
    // Alone on the next line, perhaps in a fence or a block of YAML.
    let line_end = &given[span(head(given, 2), |c| ">|-".contains(c)).0.len()..];
    if sign == ":" && line_end.starts_with(['\n', '\r']) {
        let gap = span(head(line_end, 40), |c| c.is_whitespace() || c == '`').0;
        let given = &line_end[gap.len()..];
        let is_alone =
            Value::read(given).is_some_and(|it| it.ends_line() && !it.text.contains(':'));
        return is_alone.then_some((Form::Doubtful, given));
    }
    // A declaration with a type: `password: &str = "…"`.
    let (_, typed) = span(head(given, 32), |c| c.is_ascii_alphanumeric() || "&'[]<>| ".contains(c));
    if sign == ":" && (typed.starts_with("= \"") || typed.starts_with("= '")) {
        return Some((Form::Spaced, &given[head(given, 32).len() - typed.len() + 2..]));
    }
    // A type that has digits, and the last of a tuple: `KEY: Ty3 = …`, `user, password = pair`.
    let is_word = |text: &str| text.chars().all(char::is_alphabetic);
    let line = tail(before, 80).rsplit('\n').next().unwrap_or_default();
    let is_in_tuple = line.ends_with(", ") && !line.contains('=');
    let (word, after_word) = span(head(given, 64), is_name_char);
    if !word.is_empty()
        && (sign == ":" && after_word.starts_with(" = ")
            || sign == "=" && is_in_tuple && is_word(word))
    {
        return None;
    }
    // `token.rs:12:`, `auth::login` and `a ? token : other` assign nothing.
    if sign.starts_with("==") && kind(name) != Some(SecretKind::Password) {
        return None;
    }
    let quoted = given.starts_with(['"', '\'', '\\']);
    let odd = sign == ":" && (tight.starts_with(':') || spaced.len() < after_name.len());
    let compares = matches!(sign, "===" | "==" | "=>");
    let in_path = before.ends_with(['/', ':']) && sign == ":";
    (quoted || !(odd || compares || in_path)).then_some((Form::Spaced, given))
}
