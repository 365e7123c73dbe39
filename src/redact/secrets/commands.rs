//! Short flags that take a password, in the programs where they do.

use super::value::{Value, is_placeholder};
use super::{Hit, tail};

/// Whether the command that holds this flag names one of these programs.
fn runs(hit: Hit, programs: &[&str]) -> bool {
    // With the flag itself, whose blank ends the name of a program that stands just before it.
    let before = tail(&hit.text[..hit.end], 300);
    let start =
        before.rmatch_indices(['\n', ';', '|']).find(|(at, _)| !before[..*at].ends_with('\\'));
    let command = start.map_or(before, |(at, _)| &before[at..]);
    let command = command.rsplit("&&").next().unwrap_or(command);
    programs.iter().any(|program| command.contains(program))
}

fn argument(text: &str) -> Option<&str> {
    let value = Value::read(text)?;
    (!value.text.starts_with('-') && !is_placeholder(value.text)).then(|| value.whole())
}

pub fn password(hit: Hit<'_>) -> Option<&str> {
    let apart = hit.after().strip_prefix(' ');
    // Further on, `-p` is the port of the program that sshpass runs.
    let takes_it = hit.before().ends_with("sshpass")
        || match apart {
            Some(_) => runs(hit, &[" login", "mongosh ", "mongodump ", "mongorestore ", "mongo -"]),
            None => {
                runs(hit, &["mysql ", "mysqldump ", "mysqladmin ", "mariadb ", "mariadb-dump "])
            }
        };
    let is_port = |text: &&str| {
        text.split_once(':').is_some_and(|(port, _)| port.bytes().all(|byte| byte.is_ascii_digit()))
    };
    takes_it.then(|| argument(apart.unwrap_or(hit.after())))?.filter(|text| !is_port(text))
}

pub fn redis(hit: Hit<'_>) -> Option<&str> {
    runs(hit, &["redis-cli", "valkey-cli"]).then(|| argument(hit.after()))?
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
