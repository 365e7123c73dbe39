//! Secrets that are known by the name they are given: assignments, headers and long flags.

use super::value::{self, Value, is_name_char};
use super::{Hit, head, listed, skip_blanks, span, speech, tail};

const NAME_REACH: usize = 48;
/// Words after which a name still means the secret itself, unlike `_file` or `_length`.
const SUFFIXES: &str = "prod production dev staging test live base value confirmation b64 base64";
const SECRET_KEYS: &str = "api secret access private signing encryption master auth license \
    account subscription client app service admin session deploy shared role hmac jwt";
const OTHER_KEYS: &str = "public pub publishable primary foreign cache sort partition idempotency \
    object row host";
const OTHER_TOKENS: &str =
    "page next continuation cancel cancellation sync pad eos bos unk input output progress";
const SCHEMES: &str = "bearer basic token bot apikey api-key key digest negotiate ntlm oauth";

/// How little it takes for a value to count as secret.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// People choose these, so any word may be one.
    Password,
    /// `api_key`, `secret`, `token`.
    Credential,
    /// `key`, `auth`: mostly something else, so only a random value counts.
    Vague,
    Authorization,
}

/// How a value was given.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// `NAME=value` or `--name value`: what follows is text, not code.
    Literal,
    /// `name=value`
    Tight,
    /// `name: value` or `name = value`
    Spaced,
}

pub fn secret(hit: Hit<'_>) -> Option<&str> {
    let (ending, rest) = span(head(hit.after(), NAME_REACH), is_name_char);
    if rest.is_empty() && ending.len() == NAME_REACH {
        return None;
    }
    let start = tail(hit.before(), NAME_REACH);
    let start = hit.start - (start.len() - start.trim_end_matches(is_name_char).len());
    // The `n` of an escaped newline is not the name's.
    let start = start + usize::from(start < hit.start && hit.text[..start].ends_with('\\'));
    let (name, rest) = hit.text[start..].split_at(hit.end + ending.len() - start);
    let before = &hit.text[..start];
    let Some((form, given)) = assignment(before, name, rest) else {
        return rest.starts_with([' ', '(']).then(|| speech::said(before, kind(name)?, rest))?;
    };
    let kind = kind(name)?;
    let mut value = Value::read(given)?;
    if kind == Kind::Authorization {
        let given = &given[value.text.as_ptr().addr() - given.as_ptr().addr()..];
        let (scheme, rest) = span(head(given, 12), is_name_char);
        if rest.starts_with(' ') && listed(SCHEMES, scheme) {
            value = Value::read(&given[scheme.len() + 1..])?;
        }
    }
    let in_query = before.ends_with(['?', '&', ';']) && form == Form::Tight;
    is_secret(name, kind, if in_query { Form::Literal } else { form }, &value)
        .then(|| value.whole())
}

pub fn is_secret_field(name: &str, text: &str) -> bool {
    if listed("cookie set-cookie", name) {
        return holds_cookie(text);
    }
    kind(tail(name, 2 * NAME_REACH)).is_some_and(|kind| {
        let text = match text.split_once(' ') {
            Some((scheme, rest)) if listed(SCHEMES, scheme) => rest,
            _ => text,
        };
        is_secret(name, kind, Form::Spaced, &Value::literal(text))
    })
}

/// A whole `Cookie` header: any of its values may be the session.
pub fn cookie(hit: Hit<'_>) -> Option<&str> {
    let before = hit.before().strip_suffix("--");
    let (_, given) = assignment("", before.map_or("cookie", |_| "--cookie"), hit.after())?;
    let value = Value::read(given).filter(|value| holds_cookie(value.text) || !value.quoted)?;
    if value.quoted || before.is_some() {
        return holds_cookie(value.text).then(|| value.whole());
    }
    let in_header = |c| !matches!(c, '\n' | '\r' | '"' | '\'' | '`' | '\\');
    holds_cookie(span(head(given, 200), in_header).0).then(|| span(given, in_header).0.trim_end())
}

fn holds_cookie(text: &str) -> bool {
    let (name, rest) = span(text, |c| is_name_char(c) || c == '.');
    let value = rest.strip_prefix('=');
    !name.is_empty() && value.is_some_and(|value| !value::is_placeholder(value))
}

/// The words of a name in any style, last first.
fn words(mut name: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        name = name.trim_end_matches(|c: char| !c.is_ascii_alphabetic());
        let starts_word = |pair: &[u8]| {
            !pair[0].is_ascii_alphabetic()
                || pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()
        };
        let start = name.as_bytes().windows(2).rposition(starts_word).map_or(0, |at| at + 1);
        let word;
        (name, word) = name.split_at(start);
        Some(word).filter(|word| !word.is_empty())
    })
}

fn kind(name: &str) -> Option<Kind> {
    let mut words =
        words(name).skip_while(|word| !listed("key token", word) && listed(SUFFIXES, word));
    let (last, qualifier) = (words.next()?.to_ascii_lowercase(), words.next().unwrap_or_default());
    let last = last.as_str();
    let ends = |endings: &[&str]| endings.iter().any(|ending| last.ends_with(ending));
    Some(match last {
        _ if ends(&["password", "passwd", "passphrase", "passcode"]) => Kind::Password,
        "pass" | "pw" if listed("first second single multi render tests to should", qualifier) => {
            return None;
        }
        "pass" if qualifier.is_empty() && name != "pass" => Kind::Vague,
        "pass" if qualifier.is_empty() => Kind::Credential,
        "pass" | "pwd" | "pw" | "sshpass" | "storepass" | "keypass" => Kind::Password,
        "authorization" => Kind::Authorization,
        "token" if qualifier.is_empty() => Kind::Credential,
        "key" if qualifier.is_empty() => Kind::Vague,
        "token" if listed(OTHER_TOKENS, qualifier) => return None,
        "key" if listed(OTHER_KEYS, qualifier) => return None,
        "key" if listed(SECRET_KEYS, qualifier) => Kind::Credential,
        "data" if listed("key", qualifier) => Kind::Vague,
        "key" | "auth" | "credential" | "credentials" => Kind::Vague,
        _ if ends(&["secret", "token", "apikey", "secretkey", "accesskey"]) => Kind::Credential,
        _ => return None,
    })
}

/// How the name is given a value, and the text from that value on.
fn assignment<'a>(before: &str, name: &str, rest: &'a str) -> Option<(Form, &'a str)> {
    let shouted = !name.contains(|c: char| c.is_ascii_lowercase());
    let flag = name.starts_with('-');
    if before.ends_with('<') {
        return Some((
            Form::Literal,
            rest.strip_prefix('>').filter(|given| head(given, 400).contains("</"))?,
        ));
    }
    let closed = head(rest, 3).trim_start_matches(['\\', '"', '\'', ']', '*', '`']);
    let after_name = &rest[head(rest, 3).len() - closed.len()..];
    if flag && let Some(given) = after_name.strip_prefix(", ").filter(|_| after_name != rest) {
        return given.starts_with(['"', '\'']).then_some((Form::Literal, given));
    }
    // A list of variables: `name: DB_PASSWORD`, then `value: …`.
    let next = head(after_name, 60).trim_start_matches([',', ' ', '\n', '"']);
    if next.starts_with("value") && shouted {
        let start = head(after_name, 60).len() - next.len() + "value".len();
        let given = after_name[start..].strip_prefix('"').unwrap_or(&after_name[start..]);
        return Some((Form::Spaced, skip_blanks(given.strip_prefix([':', '='])?)));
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
        return Some((if shouted || flag { Form::Literal } else { Form::Tight }, tight));
    }
    // A declaration with a type: `password: &str = "…"`.
    let (_, typed) = span(head(given, 32), |c| c.is_ascii_alphanumeric() || "&'[]<>| ".contains(c));
    if sign == ":" && (typed.starts_with("= \"") || typed.starts_with("= '")) {
        return Some((Form::Spaced, &given[head(given, 32).len() - typed.len() + 2..]));
    }
    // `token.rs:12:`, `auth::login` and `a ? token : other` assign nothing.
    if sign.starts_with("==") && kind(name) != Some(Kind::Password) {
        return None;
    }
    let quoted = given.starts_with(['"', '\'', '\\']);
    let odd = sign == ":" && (tight.starts_with(':') || spaced.len() < after_name.len());
    let compares = matches!(sign, "===" | "==" | "=>");
    let in_path = before.ends_with(['/', ':']) && sign == ":";
    (quoted || !(odd || compares || in_path)).then_some((Form::Spaced, given))
}

fn is_secret(name: &str, kind: Kind, form: Form, value: &Value) -> bool {
    let text = value.text;
    text.len() >= 3
        && looks_secret(name, kind, form, value)
        && !value::is_placeholder(text)
        && !text.contains("://")
}

fn looks_secret(name: &str, kind: Kind, form: Form, value: &Value) -> bool {
    let text = value.text;
    let shouted = |text: &str| !text.contains(|c: char| c.is_lowercase());

    if value::is_random(text) {
        return kind != Kind::Vague
            || !value::is_identifier(text)
            || shouted(name) && name.len() > 4;
    }
    if kind == Kind::Vague || !value.quoted && form != Form::Literal && value::is_code(text) {
        return false;
    }
    let password = kind == Kind::Password;
    if !value.quoted
        && form != Form::Literal
        && text.contains('_')
        && self::kind(text) == Some(kind)
    {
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
        let of_a_lexer = !password
            && (text.starts_with('#') || !value.quoted && form == Form::Spaced && text.len() < 8);
        return !of_a_lexer && text.len() >= if password { 4 } else { 6 };
    }
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        return text.len() >= if password { 4 } else { 10 };
    }
    // Only a word or a name is left. Another name for the same thing is a reference to it.
    let lower = |name| words(name).map(str::to_ascii_lowercase).collect::<Vec<_>>();
    let (own, other) = (lower(name), lower(text));
    let is_reference =
        own.first() == other.first() || self::kind(text).is_some() && other.len() > 1;
    let qualified = own.len() > 1 || shouted(name) || name.eq_ignore_ascii_case("secret");
    if other.is_empty() || !password && (!qualified || text.len() < 8) || shouted(text) {
        return false;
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
            Form::Spaced if shouted(name) => value.ends_line() && !text.contains('_'),
            Form::Spaced => password && one_word && value.ends_line(),
        }
}
