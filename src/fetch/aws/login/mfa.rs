//! Asks for the code of an MFA device, as the AWS CLI does.

use std::fs::File;
use std::io::{BufRead, BufReader, IsTerminal, stderr, stdin};

use crate::fetch::aws::failure::{Class, Failure, Reply};

#[derive(Debug)]
pub struct Device {
    pub serial: String,
    /// The profile that names the device.
    pub profile: String,
}

impl Device {
    /// Waits on a thread of its own, so that the requests that are under way do not time out.
    pub async fn ask_for_code(&self) -> Reply<String> {
        let Self { serial, profile } = self;
        let question = format!("Enter MFA code for {}: ", crate::util::text::printable(serial));
        let answer = tokio::task::spawn_blocking(move || ask(&question)).await;
        answer.ok().flatten().ok_or_else(|| {
            let message = format!(
                "profile {profile} needs an MFA code for {serial}\n\
                 hint: run this in a terminal, or pass \
                 the code on standard input\nhint: a longer duration_seconds makes one code last"
            );
            Failure::new(Class::Final, message)
        })
    }
}

fn ask(question: &str) -> Option<String> {
    let is_watched = stderr().is_terminal() || stdin().is_terminal();
    if is_watched {
        anstream::eprint!("{question}");
    }
    let code = line_of(stdin().lock());
    // Standard input may have held a plan.
    if code.is_none() && is_watched {
        return line_of(BufReader::new(File::open("/dev/tty").ok()?));
    }
    code
}

fn line_of(reader: impl BufRead) -> Option<String> {
    let line = reader.lines().next()?.ok()?;
    Some(line.trim().to_owned()).filter(|code| !code.is_empty())
}
