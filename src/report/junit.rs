//! The report as JUnit XML: a suite for each kind, and a case for each finding.

use std::collections::BTreeMap;
use std::io::{self, Write};

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::groups::Group;
use super::wording;
use crate::finding::{Finding, Report, Status};
use crate::util::text::printable;

/// The attributes of a suite.
#[derive(Default)]
struct Totals {
    tests: usize,
    failures: usize,
    errors: usize,
}

impl Totals {
    fn add(&mut self, finding: &Finding) {
        self.tests += 1;
        match outcome(finding) {
            Some("failure") => self.failures += 1,
            Some("error") => self.errors += 1,
            _ => {}
        }
    }
}

pub fn write(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let (mut suites, mut all) = (BTreeMap::<String, Totals>::new(), Totals::default());
    for finding in report.findings.all() {
        suites.entry(finding.kind.clone()).or_default().add(&finding);
        all.add(&finding);
    }
    let mut xml = Writer::new_with_indent(out, ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    group(&mut xml, "testsuites", "poldrift", &all, |xml| {
        for (kind, totals) in &suites {
            let name = printable(kind);
            group(xml, "testsuite", &name, totals, |xml| {
                for finding in report.findings.of_kinds(|own| own == kind) {
                    case(xml, &name, &finding, report)?;
                }
                Ok(())
            })?;
        }
        Ok(())
    })?;
    writeln!(xml.get_mut())
}

fn group<W: Write>(
    xml: &mut Writer<W>,
    element: &str,
    name: &str,
    totals: &Totals,
    inner: impl FnOnce(&mut Writer<W>) -> io::Result<()>,
) -> io::Result<()> {
    let [tests, failures, errors] =
        [totals.tests, totals.failures, totals.errors].map(|total| total.to_string());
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
