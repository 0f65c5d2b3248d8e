//! Asks for the code of an MFA device, as the AWS CLI does.

use std::fs::File;
use std::io::{BufRead, BufReader, IsTerminal, stderr, stdin};

use crate::fetch::aws::failure::{Class, Failure, Reply};

pub fn ask_for_code(serial: &str, profile: &str) -> Reply<String> {
    let is_watched = stderr().is_terminal() || stdin().is_terminal();
    if is_watched {
        anstream::eprint!("Enter MFA code for {}: ", crate::util::text::printable(serial));
    }
    let mut code = line_of(stdin().lock());
    // Standard input may have held a plan.
    if code.is_none() && is_watched {
        code = File::open("/dev/tty").ok().and_then(|terminal| line_of(BufReader::new(terminal)));
    }
    code.ok_or_else(|| {
        let message = format!(
            "profile {profile} needs an MFA code for {serial}; run this in a terminal, or pass the \
             code on standard input"
        );
        Failure::new(Class::Final, message)
    })
}

fn line_of(reader: impl BufRead) -> Option<String> {
    let line = reader.lines().next()?.ok()?;
    Some(line.trim().to_owned()).filter(|code| !code.is_empty())
}
