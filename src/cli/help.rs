//! The list of commands in `--help`, grouped by job. clap itself offers only one list.

use std::fmt::Write;

use clap::Command;
use clap::builder::StyledStr;
use textwrap::Options;

const NAME_COLUMNS: usize = 13;
const MAX_WIDTH: usize = 100;

/// Makes the parser's help list its commands under these headings.
pub fn grouped(parser: Command, groups: &[(&str, &[&str])]) -> Command {
    let styles = parser.get_styles();
    let (heading, literal) = (styles.get_header(), styles.get_literal());
    let indent = " ".repeat(2 + NAME_COLUMNS);
    let width = super::output::max_width().map_or(MAX_WIDTH, |width| width.min(MAX_WIDTH));
    let columns = Options::new(width).initial_indent(&indent).subsequent_indent(&indent);
    let mut template = StyledStr::from("{about-with-newline}\n{usage-heading} {usage}\n");
    for (title, names) in groups {
        let _ = writeln!(template, "\n{heading}{title}:{heading:#}");
        for command in names.iter().filter_map(|name| parser.find_subcommand(name)) {
            let mut about = command.get_about().map(ToString::to_string).unwrap_or_default();
            about.extend(command.get_visible_aliases().map(|alias| format!(" [alias: {alias}]")));
            let (name, about) = (command.get_name(), textwrap::fill(&about, &columns));
            let gap = " ".repeat(NAME_COLUMNS.saturating_sub(name.len()));
            let _ = writeln!(template, "  {literal}{name}{literal:#}{gap}{}", about.trim_start());
        }
    }
    let _ = write!(template, "\n{heading}Options:{heading:#}\n{{options}}\n\n");
    let _ = write!(template, "`hookctl help COMMAND` explains a command, with examples.");
    parser.help_template(template)
}
