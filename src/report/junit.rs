//! The report as JUnit XML: a suite for each kind, and a case for each finding.

use std::collections::BTreeMap;
use std::io::{self, Write};

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::groups::Group;
use super::wording;
use crate::finding::{Finding, Report, Status};
use crate::util::text::printable;

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let mut suites = BTreeMap::<_, Vec<_>>::new();
    for finding in &report.findings {
        suites.entry(printable(&finding.kind)).or_default().push(finding);
    }
    let mut xml = Writer::new_with_indent(out, ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    group(
        &mut xml,
        "testsuites",
        "poldrift",
        &report.findings.iter().collect::<Vec<_>>(),
        |xml| {
            suites.iter().try_for_each(|(kind, findings)| {
                group(xml, "testsuite", kind, findings, |xml| {
                    findings.iter().try_for_each(|finding| case(xml, kind, finding, report))
                })
            })
        },
    )?;
    writeln!(xml.get_mut())
}

fn group<W: Write>(
    xml: &mut Writer<W>,
    element: &str,
    name: &str,
    findings: &[&Finding],
    inner: impl FnOnce(&mut Writer<W>) -> io::Result<()>,
) -> io::Result<()> {
    let number = |of: &str| {
        findings.iter().filter(|finding| outcome(finding) == Some(of)).count().to_string()
    };
    let (tests, failures, errors) =
        (findings.len().to_string(), number("failure"), number("error"));
    let attributes =
        [("name", name), ("tests", &tests), ("failures", &failures), ("errors", &errors)];
    xml.create_element(element).with_attributes(attributes).write_inner_content(inner).map(drop)
}

fn outcome(finding: &Finding) -> Option<&'static str> {
    match finding.status {
        Status::Error => Some("error"),
        _ if finding.fails => Some("failure"),
        _ if finding.accepted.is_some() => Some("skipped"),
        Status::Equivalent => None,
        _ => Some("system-out"),
    }
}

fn case<W: Write>(
    xml: &mut Writer<W>,
    kind: &str,
    finding: &Finding,
    report: &Report,
) -> io::Result<()> {
    let name = printable(&finding.target);
    let case =
        xml.create_element("testcase").with_attributes([("classname", kind), ("name", &name)]);
    let Some(outcome) = outcome(finding) else { return case.write_empty().map(drop) };
    let message = finding.accepted.as_ref().map_or_else(
        || wording::verdict(finding),
        |reason| format!("accepted: {}", printable(reason)),
    );
    let message = (outcome != "system-out").then_some(("message", message.as_str()));
    let text = Group::alone(finding).plain(report);
    case.write_inner_content(|xml| {
        xml.create_element(outcome)
            .with_attributes(message)
            .write_text_content(BytesText::new(&text))
            .map(drop)
    })
    .map(drop)
}
