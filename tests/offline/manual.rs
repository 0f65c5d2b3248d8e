//! The manual: its commands print what it says, and its links lead somewhere.

use std::path::Path;

use crate::support::manual::{fits, follow, needs, updated};
use crate::support::{Room, repository};

/// Each file below `folder` whose name ends so, by its path from the repository's root.
fn files(folder: &str, end: &str) -> Vec<(String, String)> {
    let entries = walkdir::WalkDir::new(repository().join(folder)).sort_by_file_name();
    let paths = entries.into_iter().map(|entry| entry.unwrap().into_path());
    paths
        .filter(|path| path.to_string_lossy().ends_with(end))
        .map(|path| {
            let name = path.strip_prefix(repository()).unwrap().display().to_string();
            (name, std::fs::read_to_string(&path).unwrap())
        })
        .collect()
}

/// The benchmarks' commands are not among these: they take an hour, and print timings.
fn pages_for_users() -> Vec<(String, String)> {
    let places = ["README.md", "docs/guides", "docs/concepts", "docs/reference"];
    places.into_iter().flat_map(|place| files(place, ".md")).collect()
}

#[test]
fn the_commands_print_what_the_pages_say() {
    let pages = pages_for_users();
    std::thread::scope(|scope| {
        for (page, _) in pages.iter().filter(|(_, text)| needs(text).is_none()) {
            scope.spawn(|| follow(page, &Room::new()));
        }
    });
}

#[test]
fn a_page_that_needs_a_server_is_followed_by_another_test() {
    let tests = [files("tests/live", ".rs"), files("tests/terraform", ".rs")].concat();
    for (page, _) in pages_for_users().iter().filter(|(_, text)| needs(text).is_some()) {
        let name = format!("{page:?}");
        assert!(tests.iter().any(|(_, code)| code.contains(&name)), "no test follows {page}");
    }
}

/// The anchors that GitHub makes of a page's headings.
fn anchors(text: &str) -> Vec<String> {
    let headings = text.lines().filter(|line| line.starts_with('#'));
    let is_kept = |letter: &char| letter.is_alphanumeric() || "-_".contains(*letter);
    headings
        .map(|line| line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-"))
        .map(|heading| heading.chars().filter(is_kept).collect())
        .collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let link = regex::Regex::new(r"\]\(([^)#: ]*)(?:#([^) ]*))?\)").unwrap();
    let mut broken = Vec::new();
    for (page, text) in ["README.md", "CHANGELOG.md", "docs"].map(|at| files(at, ".md")).concat() {
        for found in link.captures_iter(&text) {
            let path = match &found[1] {
                "" => repository().join(&page),
                other => repository().join(Path::new(&page).with_file_name(other)),
            };
            let has_heading = |anchor: regex::Match<'_>| {
                let target = std::fs::read_to_string(&path).unwrap();
                anchors(&target).iter().any(|own| own == anchor.as_str())
            };
            if !path.exists() || !found.get(2).is_none_or(has_heading) {
                broken.push(format!("{page}: {}", &found[0]));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn an_output_fits_only_where_the_page_leaves_a_gap() {
    let printed = ["WIDER  ou-1a2b", "  one", "  two", "1 wider"];
    assert!(fits(&["WIDER  ou-…", "  …", "1 wider"], &printed));
    assert!(!fits(&["WIDER  ou-…", "  one", "1 wider"], &printed));
    assert!(!fits(&["NARROWER  ou-…", "…"], &printed));
    assert!(!fits(&[], &printed));
    assert_eq!(
        updated(&["WIDER  ou-…", "  …", "  two", "2 wider"], &printed),
        ["WIDER  ou-…", "  …", "  two", "1 wider"]
    );
}

#[test]
fn the_picture_of_a_terminal_shows_what_the_command_prints() {
    let picture = std::fs::read_to_string(repository().join("docs/pictures/terminal.svg")).unwrap();
    let markup = regex::Regex::new("<[^>]*>").unwrap();
    let text = markup.replace_all(&picture, "");
    let (command, output) = text.trim().split_once('\n').unwrap();
    let room = Room::new();
    room.copy_in(repository().join("examples"), "examples");
    let printed = room.run(command.strip_prefix("$ poldrift ").unwrap()).stdout;
    assert_eq!(output, printed.trim(), "scripts/update_pictures.py draws it again");
}

#[test]
fn troubleshooting_quotes_messages_that_the_program_has() {
    let line_break = regex::Regex::new(r"\\\n\s*").unwrap();
    let sources: String = files("src", ".rs").into_iter().map(|(_, code)| code).collect();
    let sources = line_break.replace_all(&sources, "");
    let (_, page) = files("docs/guides/troubleshooting.md", "").remove(0);
    let tables = page.split("| Message |").skip(1).map(|rest| rest.split("\n\n").next().unwrap());
    let quotes: Vec<_> = tables
        .flat_map(str::lines)
        .filter_map(|row| Some(row.strip_prefix("| `")?.split_once("` |")?.0))
        .collect();
    assert!(!quotes.is_empty());
    let gone: Vec<_> = quotes.iter().filter(|quote| !sources.contains(*quote)).collect();
    assert!(gone.is_empty(), "{gone:#?}");
}
