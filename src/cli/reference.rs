//! `docs/commands.md` and the man page, made from the parser so that they cannot drift.

use std::fs;
use std::path::Path;

use clap::{Command, CommandFactory};
use clap_mangen::Man;

const REWRITE: &str = "HOOKCTL_UPDATE_DOCS=1 cargo test --lib reference";

fn parser() -> Command {
    let mut parser = super::Cli::command().term_width(100).disable_help_subcommand(true);
    parser.build();
    parser
}

/// Every visible command below this one, depth first.
fn commands(parent: &Command) -> Vec<Command> {
    let visible = parent.get_subcommands().filter(|command| !command.is_hide_set());
    visible.flat_map(|command| [vec![command.clone()], commands(command)].concat()).collect()
}

fn full_name(command: &Command) -> &str {
    command.get_bin_name().unwrap_or(command.get_name())
}

fn markdown() -> String {
    let mut page = format!(
        "# Commands\n\n<!-- Generated. To rewrite it: {REWRITE} -->\n\n\
         Every command takes `-C DIR`, to act on the project in that folder. \
         An error exits 1 and a usage error 64.\n\n| Command | Job |\n|---|---|\n"
    );
    let commands = commands(&parser());
    for command in &commands {
        let (name, about) = (full_name(command), command.get_about().unwrap());
        page += &format!("| [`{name}`](#{}) | {about} |\n", name.replace(' ', "-"));
    }
    for command in commands {
        let help = without_common_flags(&command).render_long_help().to_string();
        let lines: Vec<&str> = help.trim_end().lines().map(str::trim_end).collect();
        page += &format!("\n## {}\n\n```text\n{}\n```\n", full_name(&command), lines.join("\n"));
    }
    page
}

fn without_common_flags(command: &Command) -> Command {
    let common = |arg: &clap::Arg| arg.get_short() == Some('C') || arg.get_id() == "help";
    command.clone().mut_args(|arg| if common(&arg) { arg.hide(true) } else { arg })
}

/// One page, with a subsection for each command.
fn man_page() -> String {
    let roff = |render: &dyn Fn(&mut Vec<u8>) -> std::io::Result<()>| {
        let mut bytes = Vec::new();
        render(&mut bytes).unwrap();
        String::from_utf8(bytes).unwrap()
    };
    // Each piece comes with the same preamble and with a heading of its own.
    let body = |piece: String| {
        let lines = piece.lines().skip_while(|line| !line.starts_with(".SH")).skip(1);
        lines.map(|line| format!("{line}\n")).collect::<String>()
    };
    let top = Man::new(parser());
    let mut page = format!(".\\\" Generated. To rewrite it: {REWRITE}\n");
    page += &roff(&|out| top.render_title(out));
    page += &format!(".SH NAME\n{}", body(roff(&|out| top.render_name_section(out))));
    page += &format!(".SH SYNOPSIS\n{}", body(roff(&|out| top.render_synopsis_section(out))));
    page += &format!(".SH OPTIONS\n{}", body(roff(&|out| top.render_options_section(out))));
    page += ".SH COMMANDS\n";
    for command in commands(&parser()) {
        let man = Man::new(without_common_flags(&command));
        page += &format!(".SS {}\n", full_name(&command));
        page += &format!("{}.PP\n", body(roff(&|out| man.render_synopsis_section(out))));
        page += &body(roff(&|out| man.render_description_section(out)));
        page += &body(roff(&|out| man.render_options_section(out)));
        page += &format!(".PP\n.nf\n{}.fi\n", body(roff(&|out| man.render_extra_section(out))));
    }
    page += ".SH EXIT STATUS\n0 on success, 1 on an error, 64 on a usage error.\n";
    // Without a preprocessor, groff reads its input as Latin-1.
    let escape = |c: char| if c.is_ascii() { c.into() } else { format!("\\[u{:04X}]", c as u32) };
    page.chars().map(escape).collect()
}

#[test]
fn the_generated_docs_match_the_parser() {
    for (name, fresh) in [("docs/commands.md", markdown()), ("docs/hookctl.1", man_page())] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(name);
        if std::env::var_os("HOOKCTL_UPDATE_DOCS").is_some() {
            fs::write(&path, &fresh).unwrap();
        }
        let stored = fs::read_to_string(&path).unwrap();
        assert!(stored == fresh, "{name} is out of date; run `{REWRITE}`");
    }
}
