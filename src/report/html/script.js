"use strict";
// Report data reaches the page only as text nodes, never as markup.
const report = JSON.parse(document.getElementById("data").textContent);
const PAGE_SIZE = 200;
const NO_ACCOUNT = "(none)";
const byId = (id) => document.getElementById(id);
const TONES = {
  error: "bad", wider: "bad", incomparable: "bad", narrower: "calm", changed: "calm", accepted: "calm", equivalent: "good",
};
const toneOf = (status) => TONES[status] ?? "warn";

function element(name, className, ...children) {
  const node = document.createElement(name);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function filterButton(text, className, filters) {
  const button = element("button", `link ${className}`, text);
  button.type = "button";
  button.addEventListener("click", () => {
    for (const id of ["search", "status", "account", "kind"]) byId(id).value = filters[id] ?? "";
    applyFilters();
    byId("shown").scrollIntoView();
  });
  return button;
}

const distinct = (field) => [...new Set(report.findings.map((finding) => finding[field]))];

function drawTotals(field) {
  const statuses = distinct("status");
  const totals = new Map(distinct(field).sort().map((name) => [name, new Map()]));
  for (const finding of report.findings) {
    const row = totals.get(finding[field]);
    row.set(finding.status, (row.get(finding.status) ?? 0) + 1);
  }
  const table = byId(`by-${field}`);
  table.append(element("tr", "", element("th", ""), ...statuses.map((status) => element("th", toneOf(status), status))));
  for (const [name, row] of totals) {
    const cell = (status) =>
      element("td", "", row.has(status) ? filterButton(row.get(status), toneOf(status), { [field]: name, status }) : "");
    table.append(element("tr", "", element("th", "", name), ...statuses.map(cell)));
  }
}

function drawTree() {
  const members = new Map(report.tree.map((member) => [member.id.toLowerCase(), { ...member, open: 0 }]));
  for (const finding of report.findings.filter((finding) => finding.open)) {
    const steps = finding.target.toLowerCase().split("/");
    const group = steps.includes("managementgroups") ? steps[steps.indexOf("managementgroups") + 1] : undefined;
    const member = members.get(group ?? finding.account) ?? members.get(steps.at(-1));
    if (member) member.open += 1;
  }
  for (const member of members.values()) {
    member.list = element("ul", "");
    const label = member.name && member.name !== member.id ? [member.name, element("span", "faint", ` ${member.id}`)] : [member.id];
    const mark = member.open ? [" ", filterButton(`${member.open} open`, "bad", { search: member.id, status: "open" })] : [];
    member.item = element("li", "", ...label, ...mark, member.list);
  }
  for (const member of members.values()) {
    const parent = members.get(member.parent?.toLowerCase());
    (parent && !member.item.contains(parent.item) ? parent.list : byId("tree")).append(member.item);
  }
  byId("tree-box").hidden = members.size === 0;
}

function drawDiff(rows) {
  const table = element("table", "diff", element("tr", "", ...report.sides.map((side) => element("th", "", side))));
  for (const row of rows) {
    const [left, right, differs] = row ?? ["…", "…", false];
    const cell = (text, className, sign) =>
      differs && text !== null ? element("td", className, `${sign} ${text}`) : element("td", "", `  ${text ?? ""}`);
    table.append(element("tr", "", cell(left, "removed", "-"), cell(right, "added", "+")));
  }
  return table;
}

function drawBody(finding) {
  const lines = finding.lines.map(([indent, spans]) =>
    element("pre", "", " ".repeat(indent), ...spans.map(([className, text]) => element("span", className, text))));
  const body = element("div", "", ...lines);
  if (finding.accepted) body.prepend(element("pre", "strong", `Accepted: ${finding.accepted}`));
  if (finding.diff.length) body.append(drawDiff(finding.diff));
  body.append(element("pre", "faint", `Fingerprint ${finding.fingerprint}`));
  return body;
}

function drawFinding(finding) {
  const verdict = element("b", finding.fails ? "bad" : toneOf(finding.status), finding.accepted ? "ACCEPTED" : finding.verdict);
  const details = element("details", "", element("summary", "", verdict, finding.subject, element("span", "faint", ` ${finding.whence ?? ""}`)));
  // A body is built when it is first opened, which keeps thousands of findings quick.
  details.addEventListener("toggle", () => details.append(drawBody(finding)), { once: true });
  return details;
}

let matching = [];

function showMore() {
  const list = byId("findings");
  const added = matching.slice(list.childElementCount, list.childElementCount + PAGE_SIZE).map(drawFinding);
  list.append(...added);
  byId("more").hidden = list.childElementCount === matching.length;
  byId("shown").textContent = `Showing ${list.childElementCount} of ${matching.length} that match; ${report.findings.length} in all`;
  return added[0];
}

function applyFilters() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const has = (finding, field) => ["", finding[field]].includes(byId(field).value);
  matching = report.findings.filter((finding) =>
    (has(finding, "status") || (byId("status").value === "open" && finding.open))
    && has(finding, "account") && has(finding, "kind") && words.every((word) => finding.words.includes(word)));
  byId("findings").replaceChildren();
  showMore();
}

for (const finding of report.findings) {
  finding.account ??= NO_ACCOUNT;
  const spans = finding.lines.flatMap(([, spans]) => spans.map(([, text]) => text));
  finding.words = [finding.verdict, finding.subject, finding.whence, finding.account, finding.fingerprint, ...spans].join(" ").toLowerCase();
}
byId("title").textContent = `poldrift ${report.command}`;
byId("summary").textContent = report.summary;
byId("remarks").append(...report.remarks.map((remark) => element("li", "", remark)));
for (const field of ["status", "account", "kind"]) {
  const names = field === "status" ? ["open", ...distinct(field)] : distinct(field).sort();
  byId(field).append(new Option("all", ""), ...names.map((name) => new Option(name, name)));
}
byId("status").value = report.findings.some((finding) => finding.open) ? "open" : "";
byId("filters").addEventListener("input", applyFilters);
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("more").addEventListener("click", () => showMore()?.firstChild.focus());
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== byId("search")) {
    event.preventDefault();
    byId("search").focus();
  }
});
drawTotals("account");
drawTotals("kind");
drawTree();
applyFilters();
byId("findings").firstChild?.toggleAttribute("open", matching[0].open);
