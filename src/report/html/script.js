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

const FILTERS = ["search", "tag", "status", "account", "kind"];
const TAG_MEANINGS = {
  public: "open to anyone", external: "open to an outsider", escalation: "can gain more access", "broad-data": "reads all of a service",
  admin: "manages permissions", "deny-lifted": "a guardrail is gone", "missing-role": "remediation cannot run",
};
// A row of the list is one change. Its members are the findings that the change caused.
const members = report.findings.flatMap((row) => row.members);
const drawSpans = (spans) => spans.map(([className, text]) => element("span", className, text));
const plural = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

function filterButton(className, filters, ...children) {
  const button = element("button", className, ...children);
  button.type = "button";
  button.addEventListener("click", () => {
    for (const id of FILTERS) byId(id).value = filters[id] ?? "";
    applyFilters();
    byId("filters").scrollIntoView({ block: "nearest" });
  });
  return button;
}

const distinct = (field) => [...new Set(members.map((member) => member[field]))];

function drawHeader() {
  const failing = report.findings.filter((row) => row.fails).length;
  const errors = members.filter((member) => member.status === "error").length;
  const parts = [];
  if (failing) parts.push(`${plural(failing, "change")} ${failing === 1 ? "needs" : "need"} attention`);
  if (errors) parts.push(`${plural(errors, "target")} could not be checked`);
  byId("verdict").textContent = parts.join(", and ") || "Nothing fails the gate";
  byId("verdict").className = parts.length ? "bad" : "good";
  byId("summary").textContent = report.summary.split("; tagged: ")[0];
  const time = report.time ? report.time.replace("T", " ").replace(/:\d\dZ$/, " UTC") : "The report has no date";
  byId("run").textContent = `poldrift ${report.command}\n${time}`;
  const tile = (total, name, meaning, tone, filters) =>
    filterButton("", filters, element("b", tone, String(total)), name, element("small", "", meaning));
  const calm = members.filter((member) => member.status === "equivalent").length;
  byId("tiles").append(
    ...report.tags.map(([tag, total]) => tile(total, tag, TAG_MEANINGS[tag] ?? "", "bad", { tag, status: "open" })),
    tile(calm, "equivalent", "proved to mean the same", "good", { status: "equivalent" }),
  );
  byId("remarks").append(...report.remarks.map((remark) => element("li", "", remark)));
  byId("remarks-box").hidden = report.remarks.length === 0;
}

function drawTotals(field) {
  const totals = new Map(distinct(field).sort().map((name) => [name, { open: 0, all: 0 }]));
  for (const member of members) {
    const row = totals.get(member[field]);
    row.all += 1;
    if (member.open) row.open += 1;
  }
  const table = byId(`by-${field}`);
  table.append(element("tr", "faint", element("th", ""), element("th", "", "open"), element("th", "", "checked")));
  for (const [name, { open, all }] of [...totals].sort(([, a], [, b]) => b.open - a.open)) {
    const cell = (total, tone, status) => element("td", "", total ? filterButton(`link ${tone}`, { [field]: name, status }, String(total)) : "");
    table.append(element("tr", "", element("th", "", name), cell(open, "bad", "open"), cell(all, "", "")));
  }
}

function drawTree() {
  const places = new Map(report.tree.map((member) => [member.id.toLowerCase(), { ...member, open: 0 }]));
  for (const finding of members.filter((finding) => finding.open)) {
    const steps = finding.target.toLowerCase().split("/");
    const group = steps.includes("managementgroups") ? steps[steps.indexOf("managementgroups") + 1] : undefined;
    const member = places.get(group ?? finding.accountId) ?? places.get(steps.at(-1));
    if (member) member.open += 1;
  }
  for (const member of places.values()) {
    member.list = element("ul", "");
    const label = member.name && member.name !== member.id ? [member.name, element("span", "faint", ` ${member.id}`)] : [member.id];
    const mark = member.open ? [" ", filterButton("link bad", { search: member.id, status: "open" }, `${member.open} open`)] : [];
    member.item = element("li", "", ...label, ...mark, member.list);
  }
  for (const member of places.values()) {
    const parent = places.get(member.parent?.toLowerCase());
    (parent && !member.item.contains(parent.item) ? parent.list : byId("tree")).append(member.item);
  }
  byId("tree-box").hidden = places.size === 0;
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

function drawPath(steps) {
  const box = (name) => element("span", "box", name);
  const onward = steps.flatMap(([, how, to]) => [element("span", "arrow", `${how} →`), box(to)]);
  return element("div", "path", box(steps[0][0]), ...onward, element("b", "bad", "administrator"));
}

function drawBody(row) {
  const lines = row.lines.map(([indent, spans]) => element("pre", "", " ".repeat(indent), ...drawSpans(spans)));
  const body = element("div", "", element("pre", "strong", row.verdict), ...lines);
  if (row.accepted) body.prepend(element("pre", "strong", `Accepted: ${row.accepted}`));
  body.append(...row.paths.filter((steps) => steps.length).map(drawPath));
  if (row.diff.length) body.append(drawDiff(row.diff));
  body.append(element("pre", "faint", `Fingerprint ${row.fingerprint}`));
  return body;
}

function drawFinding(row) {
  const { status } = row.members[0];
  const word = { error: "ERROR", accepted: "ACCEPTED", equivalent: "SAME" }[status] ?? (row.fails ? "FAILS" : "PASSES");
  const summary = element("summary", "",
    element("b", row.fails || status === "error" ? "bad" : toneOf(status), word),
    element("span", "", ...drawSpans(row.headline)),
    element("span", "", ...row.tags.map((tag) => element("span", "chip", tag))),
    element("small", "", [row.subject, row.whence, row.who].filter(Boolean).join(" · ")));
  const details = element("details", "", summary);
  // A body is built when it is first opened, which keeps thousands of findings quick.
  details.addEventListener("toggle", () => details.append(drawBody(row)), { once: true });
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
  const has = (member, field) => ["", member[field]].includes(byId(field).value);
  const fits = (member) =>
    (has(member, "status") || (byId("status").value === "open" && member.open)) && has(member, "account") && has(member, "kind");
  matching = report.findings.filter((row) =>
    row.members.some(fits) && ["", ...row.tags].includes(byId("tag").value) && words.every((word) => row.words.includes(word)));
  byId("findings").replaceChildren();
  showMore();
}

for (const member of members) member.account ??= NO_ACCOUNT;
for (const row of report.findings) {
  row.fails = row.members.some((member) => member.fails);
  const spans = [row.headline, ...row.lines.map(([, spans]) => spans)].flat().map(([, text]) => text);
  const names = row.members.flatMap((member) => [member.target, member.account]);
  row.words = [row.verdict, row.whence, row.fingerprint, ...names, ...spans].join(" ").toLowerCase();
}
const choices = {
  tag: report.tags.map(([tag]) => tag), status: ["open", ...distinct("status")], account: distinct("account").sort(), kind: distinct("kind").sort(),
};
for (const [field, names] of Object.entries(choices)) {
  byId(field).append(new Option("all", ""), ...names.map((name) => new Option(name, name)));
}
byId("status").value = members.some((member) => member.open) ? "open" : "";
byId("filters").addEventListener("input", applyFilters);
byId("filters").addEventListener("submit", (event) => event.preventDefault());
byId("more").addEventListener("click", () => showMore()?.firstChild.focus());
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== byId("search")) {
    event.preventDefault();
    byId("search").focus();
  }
});
drawHeader();
drawTotals("account");
drawTotals("kind");
drawTree();
applyFilters();
