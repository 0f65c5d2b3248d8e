//! Writes docs/reference/commands.md from the definition of the flags, and holds it current.

use std::path::Path;

use clap::{Arg, Command, CommandFactory};

use super::commands::Cli;

const INTRODUCTION: &str = "\
# Commands and flags

<!-- Generated. `UPDATE_EXPECT=1 cargo test --lib reference` writes it again. -->

`poldrift COMMAND --help` prints the same facts. Flags that several commands share are listed once,
after the commands. [Statuses](../concepts/statuses.md#the-gate-and-exit-codes) explains the exit codes.
";
const TABLE_HEAD: &str = "\n| Argument | Meaning |\n|---|---|\n";
/// A longer list of values is that of the kinds, which have a page of their own.
const MAX_VALUES: usize = 16;

fn row(arg: &Arg) -> String {
    let value = arg.get_value_names().and_then(<[_]>::first).map(|name| name.to_string());
    let value = value.unwrap_or_else(|| arg.get_id().as_str().to_uppercase());
    let short = arg.get_short().map(|letter| format!("-{letter}, ")).unwrap_or_default();
    let takes_value = arg.get_action().takes_values();
    let name = match arg.get_long() {
        Some(long) if takes_value => format!("{short}--{long} {value}"),
        Some(long) => format!("{short}--{long}"),
        None => value,
    };
    let mut meaning = arg.get_help().map(ToString::to_string).unwrap_or_default();
    let possible = arg.get_possible_values();
    let values: Vec<_> = possible.iter().map(|own| format!("`{}`", own.get_name())).collect();
    if values.len() > MAX_VALUES {
        meaning.push_str(". The kinds are listed for [AWS](coverage.md) and [Azure](azure.md)");
    } else if takes_value && !values.is_empty() {
        meaning.push_str(&format!(". Values: {}", values.join(", ")));
    }
    if takes_value && let [default] = arg.get_default_values() {
        meaning.push_str(&format!(" [default: {}]", default.to_string_lossy()));
    }
    format!("| `{name}` | {} |\n", meaning.replace('|', r"\|"))
}

/// The flags that are shared, by their heading in `--help`.
type Shared = Vec<(String, Vec<String>)>;

fn section(command: &Command, shared: &mut Shared) -> String {
    let (mut rows, mut links) = (String::new(), Vec::new());
    for arg in command.get_arguments().filter(|arg| arg.get_id() != "help") {
        let Some(heading) = arg.get_help_heading() else {
            rows.push_str(&row(arg));
            continue;
        };
        let link = format!("[{heading}](#{}-flags)", heading.to_lowercase());
        if !links.contains(&link) {
            links.push(link);
        }
        match shared.iter_mut().find(|(own, _)| own == heading) {
            Some((_, rows)) if rows.contains(&row(arg)) => {}
            Some((_, rows)) => rows.push(row(arg)),
            None => shared.push((heading.to_owned(), vec![row(arg)])),
        }
    }
    let about = command.get_about().map(ToString::to_string).unwrap_or_default();
    let usage = command.clone().render_usage().to_string();
    let table = if rows.is_empty() { String::new() } else { format!("{TABLE_HEAD}{rows}") };
    format!(
        "\n## {}\n\n{about}.\n\n```text\n{}\n```\n{table}\nShared flags: {}.\n",
        command.get_name(),
        usage.trim_start_matches("Usage: "),
        links.join(", ")
    )
}

fn page() -> String {
    let mut cli = Cli::command();
    cli.build();
    let mut page = INTRODUCTION.to_owned();
    let mut shared = Shared::new();
    for command in cli.get_subcommands() {
        page.push_str(&section(command, &mut shared));
    }
    for (heading, rows) in shared {
        page.push_str(&format!("\n## {heading} flags\n{TABLE_HEAD}{}", rows.concat()));
    }
    page
}

#[test]
fn the_page_of_commands_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/reference/commands.md");
    if std::env::var_os("UPDATE_EXPECT").is_some() {
        std::fs::write(&path, page()).unwrap();
    }
    let is_current = std::fs::read_to_string(path).unwrap_or_default() == page();
    assert!(is_current, "run `UPDATE_EXPECT=1 cargo test --lib reference`");
}
