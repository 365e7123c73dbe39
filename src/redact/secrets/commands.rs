//! Short flags that take a password, in the programs where they do.

use super::value::{Value, is_name_char, is_placeholder, is_prose};
use super::{Hit, head, listed, offset, tail};

/// Whether the command that holds this flag names one of these programs.
fn runs(hit: Hit, programs: &[&str]) -> bool {
    // Include the flag: its leading space ends the name of a program that comes just before it.
    let before = tail(&hit.text[..hit.end], 300);
    let start =
        before.rmatch_indices(['\n', ';', '|']).find(|(at, _)| !before[..*at].ends_with('\\'));
    let command = start.map_or(before, |(at, _)| &before[at..]);
    let command = command.rsplit("&&").next().unwrap_or(command);
    let first = command.split([' ', '\n', ';', '|']).find(|word| !word.is_empty());
    !first.is_some_and(|first| listed("grep egrep rg ag", first))
        && programs.iter().any(|program| command.contains(program))
}

fn argument(text: &str) -> Option<&str> {
    let value = Value::read(text)?;
    (!value.text.starts_with('-') && !is_placeholder(value.text)).then(|| value.whole())
}

/// The argument of `-p`, in the programs where that is a password.
pub fn password(hit: Hit<'_>) -> Option<&str> {
    let apart = hit.after().strip_prefix(' ');
    let programs: &[&str] = match apart {
        Some(_) => &[" login", "mongosh ", "mongodump ", "mongorestore ", "mongo -", "twine "],
        None => &["mysql ", "mysqldump ", "mysqladmin ", "mariadb ", "mariadb-dump "],
    };
    // Only a `-p` directly after sshpass counts. A later one is the port of the program it runs.
    let takes_it = hit.before().ends_with("sshpass") || runs(hit, programs);
    let is_port = |text: &&str| {
        text.split_once(':').is_some_and(|(port, _)| port.bytes().all(|byte| byte.is_ascii_digit()))
    };
    takes_it.then(|| argument(apart.unwrap_or(hit.after())))?.filter(|text| !is_port(text))
}

/// A flag whose argument is secret in a few programs.
pub fn flag(hit: Hit<'_>) -> Option<&str> {
    let programs: &[&str] = match hit.text[hit.start..hit.end].trim() {
        "-a" | "AUTH" => &["redis-cli", "valkey-cli"],
        "-P" => &["sqlcmd", "bcp ", "osql", "zip ", "mosquitto_"],
        "-w" => &["ldap"],
        "-N" => &["ssh-keygen"],
        "-k" => &["openssl enc"],
        _ => &["secret set "],
    };
    runs(hit, programs).then(|| argument(hit.after()))?
}

/// The word after a keyword that is always followed by a password, such as `requirepass`.
pub fn next_word(hit: Hit<'_>) -> Option<&str> {
    argument(hit.after()).filter(|word| !is_prose(word))
}

/// The password in `echo PASSWORD | …`, where the hit is a program or flag that reads one.
pub fn piped(hit: Hit<'_>) -> Option<&str> {
    let (source, program) = tail(hit.before(), 400).rsplit_once('|')?;
    let (_, echoed) =
        source.rsplit_once("echo ").filter(|_| !program.contains(['\n', ';', '&']))?;
    let echoed = echoed.strip_prefix("-n ").unwrap_or(echoed);
    Value::read(echoed)?.rest.trim().is_empty().then(|| argument(echoed))?
}

/// `sqlplus user/password@database`.
pub fn oracle(hit: Hit<'_>) -> Option<&str> {
    let login = head(hit.after(), 200).split(' ').find(|word| !word.starts_with('-'))?;
    let (user, rest) = login.trim_start_matches(['"', '\'']).split_once('/')?;
    let is_login = !user.is_empty() && user.chars().all(is_name_char) && !rest.ends_with(".sql");
    is_login.then(|| argument(rest.split('@').next()?))?
}

/// `user:password@tcp(host)`, as Go's MySQL driver has it.
pub fn before_address(hit: Hit<'_>) -> Option<&str> {
    let login = tail(hit.before(), 200).rsplit([' ', '\n', '"', '\'', '`']).next()?;
    Some(login.split_once(':')?.1).filter(|password| !is_placeholder(password))
}

/// `-u` as the last of several flags in one word: `curl -fsSu`.
pub fn curl_flags(hit: Hit<'_>) -> Option<&str> {
    let line = head(hit.after(), 300).split(['\n', '|', ';']).next()?;
    let is_cluster = |word: &&str| {
        let letters = word.strip_prefix('-').and_then(|rest| rest.strip_suffix('u'));
        letters.is_some_and(|it| !it.is_empty() && it.chars().all(|c| c.is_ascii_alphabetic()))
    };
    let flags = line.split(' ').find(is_cluster)?;
    let end = offset(flags, hit.text) + flags.len();
    user(Hit { end, ..hit })
}

/// `user:password`, or a key alone as `key:`.
pub fn user(hit: Hit<'_>) -> Option<&str> {
    let value = Value::read(hit.after().strip_prefix([' ', '=']).unwrap_or(hit.after()))?;
    let (user, password) = value.text.split_once(':')?;
    if !runs(hit, &["curl"]) {
        return None;
    }
    if password.is_empty() {
        return (user.len() >= 16 && !is_placeholder(user)).then_some(user);
    }
    (!is_placeholder(password)).then(|| value.whole().get(user.len() + 1..))?
}
