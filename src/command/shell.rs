//! Splits a shell command line into its simple commands. It expands nothing and never fails.
//!
//! Words inside `$(…)` stay in the word that holds them. Redirections and heredoc bodies are
//! dropped.
//!
//! This is written by hand because it runs in the hook, which must survive any input.
//! `brush-parser` reads real commands well, but it aborts on 100,000 nested `$(` and has 68 crates
//! in its tree. Walking its syntax tree would also take about half as many lines as this parser.

/// Substitutions nested deeper than this are read as plain text.
const MAX_DEPTH: usize = 32;
/// Past this many words, only those within `END_BYTES` of the line's start or end are kept. Each
/// word costs about a hundred bytes, and only the two ends of a long line are stored.
const MAX_WORDS: usize = 4096;
const END_BYTES: usize = 8 * 1024;
/// Shell keywords that can come before a command. They are skipped.
const KEYWORDS: &[&str] =
    &["{", "}", "!", "if", "then", "elif", "else", "fi", "while", "until", "do", "done"];

/// A simple command in the shell's sense: one program with its arguments.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Simple<'a> {
    /// The leading `NAME=value` words, as typed.
    pub env: Vec<&'a str>,
    /// The program and its arguments, with quotes taken off.
    pub words: Vec<String>,
    /// The same words as typed.
    pub typed: Vec<&'a str>,
    /// Its standard output goes to a file.
    pub redirected: bool,
    /// How many subshells enclose it.
    pub depth: usize,
    /// The operator that follows it.
    pub then: Connector,
}

/// What joins a command to the next.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Connector {
    #[default]
    Sequence,
    And,
    Or,
    Pipe,
    Background,
}

/// Each command's program and arguments, in order.
pub fn simple_commands(line: &str) -> Vec<Vec<String>> {
    parse(line).into_iter().map(|simple| simple.words).collect()
}

/// The simple commands of a line, in order. Malformed input is read as far as possible. The
/// middle of a line with thousands of words is left out.
pub fn parse(line: &str) -> Vec<Simple<'_>> {
    Parser { line, ..Parser::default() }.commands()
}

/// Whether [`parse`] may leave out a part of this line.
pub fn is_too_long(line: &str) -> bool {
    let mut parser = Parser { line, ..Parser::default() };
    line.len() > 2 * END_BYTES && !parser.commands().is_empty() && parser.words > MAX_WORDS
}

/// Whether a simple command runs this program, by name or by path.
pub fn runs(words: &[String], program: &str) -> bool {
    words.first().is_some_and(|first| first.rsplit('/').next() == Some(program))
}

/// Whether a word has the form `NAME=value`.
pub fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        name.starts_with(|c: char| !c.is_ascii_digit())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    })
}

#[derive(Default)]
struct Parser<'a> {
    line: &'a str,
    at: usize,
    /// Delimiters of the heredocs that begin after the next newline.
    heredocs: Vec<String>,
    /// How many substitutions are open.
    nesting: usize,
    /// How many words were read.
    words: usize,
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.line[self.at..]
    }

    /// Whether what has just been read is left out.
    fn is_skipping(&self) -> bool {
        self.words > MAX_WORDS && self.at > END_BYTES && self.rest().len() > END_BYTES
    }

    fn next(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|c| self.at += c.len_utf8())
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text);
        self.at += if found { text.len() } else { 0 };
        found
    }

    /// Moves past the next `end`, and returns what stood before it.
    fn until(&mut self, end: char) -> &'a str {
        let (before, after) = self.rest().split_once(end).unwrap_or((self.rest(), ""));
        self.at = self.line.len() - after.len();
        before
    }

    /// Reads to the end, or to the `)` that closes the substitution we are in.
    fn commands(&mut self) -> Vec<Simple<'a>> {
        let mut all: Vec<Simple> = Vec::new();
        let mut current = Simple::default();
        let mut depth = 0_usize;
        loop {
            while self.eat(" ") || self.eat("\t") || self.eat("\r") || self.eat("\\\n") {}
            if self.redirection(&mut current) {
                continue;
            }
            let rest = self.rest();
            if rest.starts_with('#') {
                self.at += rest.find('\n').unwrap_or(rest.len());
                continue;
            }
            if rest.starts_with(|c| !matches!(c, '\n' | ';' | '&' | '|' | '(' | ')')) {
                let (word, typed) = self.word();
                if current.words.is_empty() && is_assignment(typed) {
                    current.env.extend((!self.is_skipping()).then_some(typed));
                } else if !current.words.is_empty() && self.is_skipping() {
                    // The program's name stays, as its command may reach into the line's end.
                } else if !current.words.is_empty() || !KEYWORDS.contains(&typed) {
                    current.words.push(word);
                    current.typed.push(typed);
                }
                continue;
            }
            let finished = std::mem::take(&mut current);
            let is_middle = self.is_skipping() && all.len() > 1;
            if !finished.words.is_empty() && !is_middle {
                all.push(Simple { depth, ..finished });
            }
            let link = match self.next() {
                Some('&') if self.eat("&") => Connector::And,
                Some('&') => Connector::Background,
                Some('|') if self.eat("|") => Connector::Or,
                Some('|') => {
                    self.eat("&");
                    Connector::Pipe
                }
                None => return all,
                Some(')') if depth == 0 && self.nesting > 0 => return all,
                Some(other) => {
                    match other {
                        '(' => depth += 1,
                        ')' => depth = depth.saturating_sub(1),
                        '\n' => self.skip_heredocs(),
                        _ => {}
                    }
                    continue;
                }
            };
            if let Some(last) = all.last_mut().filter(|last| last.then == Connector::Sequence) {
                last.then = link;
            }
        }
    }

    /// Consumes a redirection and its target. Returns false if none comes next.
    fn redirection(&mut self, command: &mut Simple) -> bool {
        let rest = self.rest();
        let operator = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let Some(found) = ["<<<", "<<-", "<<", "<&", "<", "&>>", "&>", ">>", ">&", ">|", ">"]
            .into_iter()
            .find(|found| operator.starts_with(found))
        else {
            return false;
        };
        let descriptor = &rest[..rest.len() - operator.len()];
        self.at += descriptor.len() + found.len();
        while self.eat(" ") || self.eat("\t") {}
        if self.eat("(") {
            self.substitution();
            return true;
        }
        let (target, _) = self.word();
        match found {
            "<<" | "<<-" if self.heredocs.len() < MAX_WORDS => self.heredocs.push(target),
            "&>>" | "&>" | ">>" | ">|" | ">" => {
                command.redirected |= matches!(descriptor, "" | "1")
            }
            _ => {}
        }
        true
    }

    fn skip_heredocs(&mut self) {
        for delimiter in std::mem::take(&mut self.heredocs) {
            while !self.rest().is_empty() && self.until('\n').trim() != delimiter {}
        }
    }

    /// One word: without its quotes, and as typed.
    fn word(&mut self) -> (String, &'a str) {
        self.words += 1;
        let start = self.at;
        let mut word = String::new();
        let mut quoted = false;
        loop {
            let from = self.at;
            let Some(c) = self.next() else { break };
            match c {
                ' ' | '\t' | '\r' | '\n' | ';' | '&' | '|' | '(' | ')' | '<' | '>' if !quoted => {
                    self.at = from;
                    break;
                }
                '"' => quoted = !quoted,
                '\'' if !quoted => word.push_str(self.until('\'')),
                '\\' => match self.next() {
                    Some('\n') | None => {}
                    Some(c) if quoted && !matches!(c, '"' | '\\' | '$' | '`') => {
                        word.extend(['\\', c]);
                    }
                    Some(c) => word.push(c),
                },
                '$' if self.eat("(") => {
                    self.substitution();
                    word.push_str(&self.line[from..self.at]);
                }
                '`' => {
                    self.until('`');
                    word.push_str(&self.line[from..self.at]);
                }
                c => word.push(c),
            }
        }
        (word, &self.line[start..self.at])
    }

    /// Moves past the `)` of a substitution that has just been opened.
    fn substitution(&mut self) {
        if self.nesting < MAX_DEPTH {
            let outer = std::mem::take(&mut self.heredocs);
            self.nesting += 1;
            self.commands();
            self.nesting -= 1;
            self.heredocs = outer;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_ends_of_a_line_with_very_many_words_are_kept() {
        for middle in ["cd a && ", "word ", "A=1 ", "$(a) "] {
            let line = format!("first; {} ; last one", middle.repeat(50_000));
            let commands = parse(&line);
            let words: usize = commands.iter().map(|it| it.words.len() + it.env.len()).sum();
            assert!(is_too_long(&line) && words < 3 * MAX_WORDS, "{middle}: {words}");
            assert_eq!(commands[0].words, ["first"]);
            assert_eq!(commands.last().unwrap().words, ["last", "one"]);
        }
        assert!(!is_too_long(&format!("cat <<E\n{}E\nmake", "a line\n".repeat(50_000))));
    }

    fn split(line: &str) -> Vec<String> {
        simple_commands(line).iter().map(|words| words.join("·")).collect()
    }

    #[test]
    fn operators_split_and_quotes_do_not() {
        assert_eq!(
            split(
                "cd 'my dir' && A=1 B=\"x y\" make -j2 2>&1 | tail -5; echo \"a; \\\"b\\\"\" # c"
            ),
            ["cd·my dir", "make·-j2", "tail·-5", "echo·a; \"b\""]
        );
        assert_eq!(split("if a \\\n -x; then (b) > out; fi\nc <in &"), ["a·-x", "b", "c"]);
    }

    #[test]
    fn a_heredoc_is_no_command() {
        assert_eq!(split("cat > f <<'END' && ls\ncargo test\nEND\npwd"), ["cat", "ls", "pwd"]);
    }

    #[test]
    fn a_substitution_stays_one_word() {
        let message = "$(cat <<'END'\nDon't \"split\" :) here\nEND\n)";
        assert_eq!(
            split(&format!("git commit -m \"{message}\" && git push")),
            [format!("git·commit·-m·{message}"), "git·push".into()]
        );
    }

    #[test]
    fn links_and_redirections_are_kept() {
        let all = parse("(cd x && t 2>&1) | tail || u >log 2>&1");
        let seen: Vec<_> = all.iter().map(|c| (c.then, c.depth, c.redirected)).collect();
        let (and, pipe, or, end) =
            (Connector::And, Connector::Pipe, Connector::Or, Connector::Sequence);
        assert_eq!(seen, [(and, 1, false), (pipe, 1, false), (or, 0, false), (end, 0, true)]);
    }

    #[test]
    fn broken_lines_end_without_a_panic() {
        let line = "a \"é$(b <<X '`\\\n<(語 2>&1)) ;; }";
        for (at, _) in line.char_indices() {
            assert!(parse(&line[..at]).len() + parse(&line[at..]).len() > 0);
        }
        assert_eq!(parse(&"$(".repeat(100_000)).len(), 1);
    }
}
