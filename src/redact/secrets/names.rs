//! What a name says of its value: `DB_PASSWORD`, `apiKey`, `next_page_token`.

use super::value::is_name_char;
use super::{listed, offset, tail};

/// Words after which a name still means the secret itself, unlike `_file` or `_length`.
const SUFFIXES: &str = "prod production dev staging test live base value confirmation b64 base64 \
    string";
const SECRET_KEYS: &str = "api secret access private signing encryption master auth license \
    account subscription client app service admin session deploy shared role hmac jwt";
const OTHER_KEYS: &str = "public pub publishable primary foreign cache sort partition idempotency \
    object row host";
const OTHER_TOKENS: &str =
    "page next continuation cancel cancellation sync pad eos bos unk input output progress";
/// Words that make a name describe a secret rather than hold it: `password_file`, `token_ttl`.
const METADATA_WORDS: &str = "file path dir name names id ids len length min max size type kind url uri \
    endpoint address host env var header field param prefix suffix ttl expiry expires timeout count \
    limit hash digest sha fingerprint thumbprint checksum salt policy regex re pattern label hint \
    prompt mode algorithm alg format version arn ref chars charset alphabet public pub oid uuid guid";
const OTHER_PASSES: &str = "bypass compass surpass trespass overpass encompass lowpass highpass \
    bandpass multipass renderpass subpass askpass getpass";

/// The kind of secret that a name suggests. It decides how much evidence the value must give.
#[derive(Clone, Copy, PartialEq)]
pub enum SecretKind {
    /// People choose these, so any word may be one.
    Password,
    /// `api_key`, `secret`, `token`.
    Credential,
    /// `key`, `auth`: mostly something else, so only a random value counts.
    Vague,
    /// An HTTP `Authorization` header, whose value may follow a scheme such as `Bearer`.
    Authorization,
}

/// The words of a name in any style, last first.
pub fn words(mut name: &str) -> impl Iterator<Item = &str> + Clone {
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

/// The kind of secret that a name suggests by its last words, if any.
pub fn kind(name: &str) -> Option<SecretKind> {
    let mut words =
        words(name).skip_while(|word| !listed("key token", word) && listed(SUFFIXES, word));
    let (last, qualifier) = (words.next()?.to_ascii_lowercase(), words.next().unwrap_or_default());
    let last = last.as_str();
    let ends = |endings: &[&str]| endings.iter().any(|ending| last.ends_with(ending));
    Some(match last {
        _ if ends(&["password", "passwd", "passphrase", "passcode"]) => SecretKind::Password,
        "pass" | "pw"
            if listed("first second one two single multi render tests to should", qualifier) =>
        {
            return None;
        }
        "pass" if qualifier.is_empty() && name != "pass" => SecretKind::Vague,
        "pass" if qualifier.is_empty() => SecretKind::Credential,
        "pass" | "pwd" | "pw" | "sshpass" | "storepass" | "keypass" => SecretKind::Password,
        "authorization" => SecretKind::Authorization,

        "token" if listed(OTHER_TOKENS, qualifier) => return None,
        "key" if listed(OTHER_KEYS, qualifier) => return None,
        "key" if listed(SECRET_KEYS, qualifier) || qualifier.ends_with("api") => {
            SecretKind::Credential
        }
        "data" if listed("key", qualifier) => SecretKind::Vague,
        "key" | "pat" | "auth" | "credential" | "credentials" => SecretKind::Vague,
        _ if ends(&["secret", "token", "apikey", "secretkey", "accesskey"]) => {
            SecretKind::Credential
        }
        _ => return None,
    })
}

/// Whether a variable of this name plainly holds a secret.
pub fn is_secret_name(name: &str) -> bool {
    name != "PWD" && kind(name).is_some_and(|kind| kind != SecretKind::Vague)
}

/// Like [`kind`], but also considers the word before the name, as in "API key".
pub fn kind_after(before: &str, name: &str) -> Option<SecretKind> {
    let qualifier = tail(before, 12)
        .strip_suffix(' ')
        .and_then(|it| it.rsplit(|c: char| !c.is_alphabetic()).next());
    let qualifies = |word| listed("api secret access license signing encryption master", word);
    kind(name).map(|kind| match kind {
        SecretKind::Vague if qualifier.is_some_and(qualifies) => SecretKind::Credential,
        other => other,
    })
}

/// Like [`kind`], for names that are weaker evidence: `DB_PASSWORD_QA`, `TOKEN_GITHUB`, `DBPASS`.
pub fn doubtful_kind(name: &str) -> Option<SecretKind> {
    let ends = words(name).map(|word| (word, &name[..offset(word, name) + word.len()]));
    let (last, _) = ends.clone().next()?;
    if last.len() > 4 && tail(last, 4).eq_ignore_ascii_case("pass") {
        return (!listed(OTHER_PASSES, last)).then_some(SecretKind::Password);
    }
    if let Some(one) = name.strip_suffix(['s', 'S']).and_then(kind) {
        return Some(one).filter(|&kind| kind != SecretKind::Vague);
    }
    let ends = ends.take(3).take_while(|(word, _)| !listed(METADATA_WORDS, word));
    ends.skip(1).find_map(|(_, start)| kind(start)).filter(|&kind| kind != SecretKind::Vague)
}

/// The secret that a form's label or a question asks for: its last noun, as in "API key for
/// staging" but not "password policy".
pub fn asked_for(label: &str) -> Option<SecretKind> {
    let start = [" for ", " of ", " on ", " to "]
        .iter()
        .fold(label, |start, link| start.split(link).next().unwrap_or(start));
    let mut nouns = start.rsplit(|c| !is_name_char(c)).filter(|word| !word.is_empty());
    let noun = nouns.find(|word| !listed("field input box textbox", word))?;
    let before = &label[..offset(noun, label)];
    kind_after(before, noun).filter(|&kind| kind != SecretKind::Vague)
}
