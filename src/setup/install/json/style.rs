//! Writes new JSON the way the text around it is written.

use serde_json::Value;

pub struct Style {
    pub newline: &'static str,
    pub one_line: bool,
    /// One level of indentation.
    step: String,
    /// The indentation of the line being written.
    margin: String,
}

impl Style {
    /// `first_key` is where the file's first key starts: its line shows the indentation.
    pub fn of(text: &str, first_key: Option<usize>) -> Self {
        let step = first_key.map(|at| margin(text, at)).filter(|step| !step.is_empty());
        Self {
            newline: if text.contains("\r\n") { "\r\n" } else { "\n" },
            one_line: false,
            step: step.unwrap_or("  ").to_owned(),
            margin: String::new(),
        }
    }

    /// Takes the indentation of the line that holds this position.
    pub fn at(self, text: &str, position: usize) -> Self {
        Self { margin: margin(text, position).to_owned(), ..self }
    }

    pub fn deeper(self) -> Self {
        Self { margin: format!("{}{}", self.margin, self.step), ..self }
    }

    pub fn render(&self, value: &Value) -> String {
        if self.one_line {
            return value.to_string();
        }
        let indent = |line: &str| {
            let code = line.trim_start();
            format!("{}{code}", self.step.repeat((line.len() - code.len()) / 2))
        };
        let lines: Vec<String> = format!("{value:#}").lines().map(indent).collect();
        lines.join(&self.line_break())
    }

    /// A further member of an object or a list, with the space before it.
    pub fn member(&self, key: Option<&str>, value: &Value) -> String {
        let gap = if self.one_line { " ".to_owned() } else { self.line_break() };
        let key = key.map(|key| format!("{}: ", Value::from(key))).unwrap_or_default();
        format!("{gap}{key}{}", self.render(value))
    }

    fn line_break(&self) -> String {
        format!("{}{}", self.newline, self.margin)
    }
}

fn margin(text: &str, position: usize) -> &str {
    let line = text[..position].rsplit('\n').next().unwrap_or_default();
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
