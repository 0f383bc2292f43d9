"use strict";
const PAGE = 100;
const byId = (id) => document.getElementById(id);
const linesOf = (id) => byId(id).textContent.trim().split("\n");
const t = JSON.parse(byId("labels").textContent);
const searchable = (text) => text.normalize("NFKC").toLowerCase();
const rows = linesOf("rows").map((line, position) => {
  const row = JSON.parse(line);
  return { ...row, position, text: searchable([row.id, row.question, ...row.tags, ...row.reasons].join("\n")) };
});
let details, matching, shown;

// Strings become text nodes, so nothing that a user or the API wrote is ever read as markup.
function el(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.flat(3).filter(Boolean));
  return node;
}

const list = (items) => el("ul", "", items.map((item) => el("li", "", item)));
const block = (title, text) => text && [el("h4", "", title), el("pre", "", text)];

function table(title, columns, body) {
  if (!body.length) return null;
  const cell = (value) => (value instanceof Node ? value : el("td", "", value));
  const head = el("tr", "", columns.map((column) => el("th", "", column)));
  const scroll = el("div", "scroll", el("table", "", head, body.map((cells) => el("tr", "", cells.map(cell)))));
  scroll.tabIndex = 0;
  return [el("h4", "", title), scroll];
}

function turnView(turn) {
  const parts = Object.entries(turn.reply || {}).filter(([, text]) => text);
  const actual = el("dl", "", parts.map(([part, text]) => [el("dt", "", t.summary[part]), el("dd", "", text)]));
  const checks = turn.checks.map(([what, expected, got, outcome, by]) =>
    [what, expected, got, el("td", outcome, t.cell[outcome]), by]);
  const products = turn.products.map(([name, verdict, by, fields], at) =>
    [el("td", "muted", String(at + 1)), name, el("td", verdict, t.verdict[verdict]), by, fields]);
  const events = turn.events.map(([seconds, name, count, parts]) =>
    `${seconds.toFixed(3)} s  ${name}${count > 1 ? ` ×${count}` : ""}${parts ? `  → ${parts}` : ""}`);
  return [
    turn.title && el("h3", turn.status, `${turn.title} · ${t.standing[turn.status]}`),
    (turn.title || turn.status === "pass") && list(turn.reasons),
    el("div", "pair",
      el("div", "", el("h4", "", t.page.expected), list(turn.expected)),
      el("div", "", el("h4", "", t.page.actual), actual)),
    table(t.page.checks, [t.page.field, t.page.expected, t.page.actual, t.page.outcome, t.page.by], checks),
    table([t.summary.product_list, turn.ranking].filter(Boolean).join(" · "),
      ["#", t.page.product, t.page.outcome, t.page.by, t.page.details], products),
    block(t.page.timeline, events.join("\n")),
    block(t.summary.raw, turn.raw),
    block(t.page.curl, turn.curl),
  ].flat();
}

function detailView(row) {
  details ??= linesOf("details");
  const { about, expected, attempts } = JSON.parse(details[row.position]);
  const docs = Object.assign({}, ...attempts.map((attempt) => attempt.docs));
  return el("div", "",
    el("p", "muted", [row.id, ...row.tags, about].filter(Boolean).join(" · ")),
    !attempts.length && list(expected),
    attempts.map((attempt) => [list(attempt.retries.map((fault) => `↻ ${fault}`)), ...attempt.turns.map(turnView)]),
    Object.entries(docs).map(([title, text]) => block(`${t.cell.docs} · ${title}`, text)));
}

function caseView(row) {
  const cells = row.cells.map((cell, at) => `${t.columns[at + 2]} ${cell}`).join(" · ");
  const view = el("details", "case", el("summary", "",
    el("b", row.standing, row.status), el("span", "question", row.question), el("small", "", cells),
    row.reasons.length > 0 && el("span", "why", row.reasons.join("\n"))));
  view.addEventListener("toggle", () => view.append(detailView(row)), { once: true });
  return view;
}

function showMore() {
  const added = matching.slice(shown, shown + PAGE).map(caseView);
  byId("cases").append(...added);
  shown += added.length;
  byId("more").hidden = shown >= matching.length;
  byId("count").textContent = t.page.showing.replace("{shown}", shown).replace("{total}", matching.length);
  return added;
}

function filter() {
  const [search, standing, stage, tag] = ["search", "standing", "stage", "tag"].map((id) => byId(id).value);
  const terms = searchable(search).split(/\s+/);
  matching = rows.filter((row) =>
    (!standing || row.standing === standing) && (!stage || row.stage === stage) &&
    (!tag || row.tags.includes(tag)) && terms.every((term) => row.text.includes(term)));
  shown = 0;
  byId("cases").replaceChildren();
  showMore();
}

document.querySelector(".filters").addEventListener("input", filter);
byId("more").addEventListener("click", () => showMore()[0].firstChild.focus());
filter();
