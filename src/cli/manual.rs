//! Shell completions and the man page, from the one definition of the flags.

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use super::commands::Cli;
use super::output;

pub fn completions(shell: Shell) -> Result<u8> {
    // The generator panics on a failed write, so it gets a buffer.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "poldrift", &mut script);
    output::print(|out| out.write_all(&script)).map(|_| 0)
}

/// One page, with a section for each command.
pub fn man_page() -> Result<u8> {
    let mut cli = Cli::command();
    cli.build();
    let mut page = Vec::new();
    let main = Man::new(cli.clone());
    main.render_title(&mut page)?;
    main.render_name_section(&mut page)?;
    main.render_synopsis_section(&mut page)?;
    main.render_options_section(&mut page)?;
    main.render_extra_section(&mut page)?;
    for command in cli.get_subcommands() {
        let mut part = Vec::new();
        let own = Man::new(
            command.clone().mut_args(|arg| if arg.is_global_set() { arg.hide(true) } else { arg }),
        );
        own.render_description_section(&mut part)?;
        own.render_synopsis_section(&mut part)?;
        own.render_options_section(&mut part)?;
        own.render_extra_section(&mut part)?;
        page.extend(format!(".SH \"POLDRIFT {}\"\n", command.get_name().to_uppercase()).bytes());
        page.extend(String::from_utf8(part)?.replace("\n.SH ", "\n.SS ").bytes());
    }
    let page = String::from_utf8(page)?
        .replace(".SH EXTRA", ".SH USAGE")
        .replace(".SS EXTRA\n", ".PP\n")
        .replace(".SS DESCRIPTION\n", "");
    output::print(|out| out.write_all(page.as_bytes())).map(|_| 0)
}
