//! Reads the value that follows a name, and tells secrets from code, placeholders and prose.

use super::{MASK, head, listed, span};

/// How much of a value is looked at before it is judged.
const SAMPLE: usize = 200;

/// Types, keywords and stand-ins.
const PLACEHOLDER_WORDS: &str = "null nil none undefined true false yes no on off string str text int \
    integer number bool boolean bytes any unknown object char varchar optional required value val \
    password passwd pass pwd pw token secret key redacted hidden masked todo tbd empty unset \
    await new self this function async lambda input data read write include omit same-origin inherit";

/// Words that are common in sentences about a password. [`is_prose`] also checks word endings.
const PROSE: &str = "a an the is are was be not no to of in on at by for from with and or if it \
    that this your my our their its here there now then too also still just only again below above \
    wrong right correct incorrect valid invalid bad good fine ok okay weak strong short long blank \
    same different secure insecure safe unsafe set reset sent kept known unknown shown given taken \
    gone lost old new stale public private plain plaintext cleartext present absent null secret \
    mandatory necessary unique random simple easy hard complex case-sensitive what where which \
    enter must should can cannot will flag flags option options argument parameter field instead prompt please \
    error mismatch match fail ready done written stolen broken forgotten chosen one something \
    never always often sometimes already ever even still rather almost both either neither all up out \
    left held built made put lost found hit met run seen drawn split cut fed shared bound part last \
    first next back away off down over longer shorter stronger weaker better worse newer older fresh \
    live dead expiry temporary visible constant static dynamic different equal identical similar \
    unclear sensitive available ascii unicode numeric alphanumeric lowercase uppercase hashed due \
    default clear elsewhere somewhere important sufficient enough login work use continue";

/// A possible secret: a quoted string or a bare word.
pub struct Value<'a> {
    /// The value without its quotes, cut to [`SAMPLE`] bytes.
    pub text: &'a str,
    pub quoted: bool,
    /// What follows, past the closing quote.
    pub rest: &'a str,
    from: &'a str,
    closing: &'a str,
}

impl<'a> Value<'a> {
    /// Reads the value at the start of `text`. `None` if it is empty or begins with white space.
    pub fn read(text: &'a str) -> Option<Self> {
        let unprefixed = text.strip_prefix(['b', 'r']).filter(|rest| rest.starts_with(['"', '\'']));
        let text = unprefixed.unwrap_or(text);
        let quotes = [
            ("\"\"\"", "\"\"\""),
            ("'''", "'''"),
            ("\\\"", "\\\""),
            ("\"", "\""),
            ("'", "'"),
            ("`", "`"),
            ("“", "”"),
        ];
        let (from, closing) = quotes
            .into_iter()
            .find_map(|(opening, closing)| Some((text.strip_prefix(opening)?, closing)))
            .unwrap_or((text, ""));
        let text = extent(head(from, SAMPLE), closing);
        let rest = &from[text.len()..];
        let rest = rest.strip_prefix(closing).unwrap_or(rest);
        let value = Self { text, quoted: !closing.is_empty(), rest, from, closing };
        (!text.is_empty() && !text.starts_with(char::is_whitespace)).then_some(value)
    }

    /// Takes all of `text` as a quoted value, as for a JSON string.
    pub fn literal(text: &'a str) -> Self {
        Self { text: head(text, SAMPLE), quoted: true, rest: "", from: text, closing: "\"" }
    }

    /// The whole value, which may be longer than `text`.
    pub fn whole(&self) -> &'a str {
        extent(self.from, self.closing)
    }

    pub fn ends_line(&self) -> bool {
        ends_line(self.rest)
    }
}

/// Whether only blanks or a comment are left on the line.
pub fn ends_line(rest: &str) -> bool {
    let rest = head(rest, 40).trim_start_matches(' ');
    rest.is_empty() || rest.starts_with(['\n', '\r', '#']) || rest.starts_with("\\n")
}

/// The start of `text` up to the closing quote or, if `closing` is empty, to the end of the word.
fn extent<'a>(text: &'a str, closing: &str) -> &'a str {
    if !closing.is_empty() {
        let mut escaped = false;
        let end = text.char_indices().find(|&(at, c)| {
            let ends = c == '\n' || !escaped && text[at..].starts_with(closing);
            escaped = !escaped && c == '\\';
            ends
        });
        return end.map_or(text, |(at, _)| &text[..at]);
    }
    let end = text.char_indices().find(|&(at, c)| match c {
        '"' | '\'' | '`' | '\\' | '。' | '，' => true,
        // A password may contain these, so they end it only before `&` or the next `name=`.
        ';' | '&' | ',' => {
            let (name, rest) = span(head(&text[at + 1..], 32), |c| is_name_char(c) || c == ' ');
            rest.starts_with('&') || !name.is_empty() && rest.starts_with('=')
        }
        '<' => text[at..].starts_with("</"),
        c => c.is_whitespace() || c.is_control(),
    });
    let word = end.map_or(text, |(at, _)| &text[..at]);
    if word.contains(MASK) { word } else { word.trim_end_matches([',', ';', '.', ')', ']', '}']) }
}

pub fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

/// A variable, a template's slot, a path, or what documentation writes in a secret's place.
pub fn is_placeholder(value: &str) -> bool {
    let lower = head(value, SAMPLE).to_ascii_lowercase();
    let variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with(['{', '('])
            || name.len() < 2
            || name.chars().all(|c| is_name_char(c) || matches!(c, '.' | ':' | '>'))
                && !(is_mixed(name) && name.contains(char::is_lowercase))
    });
    let starts = ["<", "{", "[", "(", "%s", "%(", "%v", "/", "./", "~/", "../", "env:", "op://"];
    let marks = ["${", "{{", "#{", "...", "…", "***", "your_", "your-", "placeholder", "redacted"];
    variable
        || starts.iter().any(|start| lower.starts_with(start)) && !is_random(value)
        || marks.iter().any(|mark| lower.contains(mark))
        || ["_here", "-here", "xxxx"].iter().any(|end| lower.ends_with(end))
        || value.starts_with('%') && value.ends_with('%')
        || lower.chars().all(|c| c == 'x' || !c.is_alphanumeric())
        || listed(PLACEHOLDER_WORDS, value)
}

/// Whether this is an ordinary English word, judging by a list and by its ending.
pub fn is_prose(word: &str) -> bool {
    word.chars().all(|c| c.is_alphabetic() || c == '-')
        && (is_inflected(word) || listed(PROSE, word))
}

/// Whether the word has a common English ending.
pub fn is_inflected(word: &str) -> bool {
    let endings = ["ed", "ing", "ly", "able", "ible", "ive", "ous", "less", "ional", "tion"];
    endings.iter().any(|ending| word.ends_with(ending))
}

/// A call, an index, a number, a generic type or a path through objects.
pub fn is_code(value: &str) -> bool {
    let is_number = value.len() <= 10 && value.starts_with("0x");
    if value.starts_with("&[") || value.starts_with("__") || is_number {
        return true;
    }
    let value = value.trim_start_matches(['&', '*', '!', '@', ':']);
    let (path, rest) = span(value, |c| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '$'));
    let called = ["(", "[", "<", "{", "::", "?.", "!(", "![", "!.", "->", "|"];
    let named = path.starts_with(|c: char| !c.is_ascii_digit()) && !is_random(path);
    let dotted = path.contains('.') && !path.ends_with(|c: char| c.is_ascii_digit());
    named
        && (called.iter().any(|mark| rest.starts_with(mark))
            || dotted && matches!(rest, "" | "!" | "?"))
}

/// Letters with digits or symbols: not a word, and unlike most names.
pub fn is_mixed(value: &str) -> bool {
    let inner =
        value.trim_end_matches(['!', '?', ':', '*']).trim_start_matches(['*', '&', '@', '!']);
    inner.contains(char::is_alphabetic)
        && inner.contains(|c: char| c.is_ascii_digit() || "!@#$%^&*+".contains(c))
        && !is_scheme(inner)
}

/// Long enough for a password, with both cases and digits.
pub fn has_every_class(value: &str) -> bool {
    let has = |test: fn(&u8) -> bool| value.as_bytes().iter().any(test);
    value.len() >= 8
        && [u8::is_ascii_uppercase, u8::is_ascii_lowercase, u8::is_ascii_digit].into_iter().all(has)
}

/// Whether it looks like a password manager's output: [`has_every_class`] holds, and it lacks the
/// punctuation of code and paths.
pub fn is_generated(value: &str) -> bool {
    has_every_class(value)
        && value.matches('/').count() <= 1
        && !value.contains([' ', ')', ']', '}', '>', '.', ':'])
        && !value.starts_with(['$', '%'])
        && !value.ends_with(['(', '[', '{', '<'])
}

/// A type, an encoding or an algorithm with digits in its name.
pub fn is_scheme(word: &str) -> bool {
    let schemes = "u8 i32 i64 u32 u64 int32 int64 uint8array utf8 base64 sha1 sha256 sha512 md5 \
        argon2 argon2id pbkdf2 oauth2 ed25519 2fa";
    let parts = "utf sha aes scram hmac gcm cbc 1 8 16 128 256 384 512";
    word.split(['-', '_']).all(|part| listed(schemes, part) || part != word && listed(parts, part))
}

/// Long, and switching between digits and cases far more often than names do.
pub fn is_random(value: &str) -> bool {
    let bytes = head(value, SAMPLE).as_bytes();
    let switches = bytes.windows(2).filter(|pair| {
        let (a, b) = (pair[0], pair[1]);
        a.is_ascii_lowercase() && b.is_ascii_uppercase()
            || a.is_ascii_alphanumeric()
                && b.is_ascii_alphanumeric()
                && a.is_ascii_digit() != b.is_ascii_digit()
    });
    let count = switches.count();
    let digits = bytes.iter().any(u8::is_ascii_digit);
    let plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/=_-.~%".contains(byte);
    bytes.len() >= 16
        && count * if digits { 5 } else { 4 } >= bytes.len()
        && bytes.iter().all(plain)
}

/// Words joined by capitals. Most of its letters stand in lower-case runs of three or more, which
/// is rare in a random value.
pub fn is_camel_case(value: &str) -> bool {
    let runs = value.split(|c: char| !c.is_ascii_lowercase()).map(str::len);
    runs.filter(|&length| length >= 3).sum::<usize>() * 5 >= value.len() * 3
}

/// A hash, a UUID, or words joined to one, as a cache's key is.
pub fn is_identifier(value: &str) -> bool {
    let is_word = |part: &str| part.bytes().all(|byte| byte.is_ascii_lowercase());
    let is_hex = |part: &str| part.bytes().all(|byte| byte.is_ascii_hexdigit());
    value.split(['-', '_', '.', '/']).all(|part| part.len() < 5 || is_word(part) || is_hex(part))
}
