// The evidence of an opened case.
let details, docs;

const marked = (text, outcome) => (outcome ? el("mark", outcome, text) : text);

function productCells([name, verdict, by, onName, marks, fields], at) {
  return [
    el("td", "product", el("span", "muted", `#${at + 1} `), marked(name, onName)),
    el("td", `outcome ${verdict}`, t.verdict[verdict]),
    by,
    [marks.map(([text, outcome]) => [marked(text, outcome), " "]), fields],
  ];
}

function pageView({ picture, pictureFile, shown }) {
  const image = picture && Object.assign(el("img"), { src: `data:image/jpeg;base64,${picture}`, alt: t.page.screenshot });
  return [
    (image || pictureFile) && [el("h4", "", t.page.screenshot), image || el("p", "muted", pictureFile)],
    shown && fold(t.page.shown, el("pre", "", shown)),
  ];
}

function replyView(reply) {
  const parts = Object.entries(reply || {}).filter(([, text]) => text);
  return el("dl", "", parts.map(([part, text]) => [el("dt", "", t.summary[part]), el("dd", "", text)]));
}

function otherView(other) {
  return [el("h4", "", other.title), replyView(other.reply), list(other.products), pageView(other), block(t.summary.raw, other.raw)];
}

function turnView(turn) {
  const checks = turn.checks.map(([what, expected, got, outcome, by]) =>
    [what, expected, got, el("td", `outcome ${outcome}`, t.cell[outcome]), by]);
  const events = turn.events.map(([seconds, name, count, parts]) =>
    `${seconds.toFixed(3)} s  ${name}${count > 1 ? ` ×${count}` : ""}${parts ? `  → ${parts}` : ""}`);
  return [
    list(turn.reasons, "reasons"),
    pageView(turn),
    el("div", "pair",
      el("div", "", el("h4", "", t.page.expected), list(turn.expected)),
      el("div", "", el("h4", "", t.page.actual), replyView(turn.reply))),
    table(t.page.checks, [t.page.field, t.page.expected, t.page.actual, t.page.outcome, t.page.by], checks),
    table(t.summary.product_list, [t.page.product, t.page.outcome, t.page.by, t.page.details],
      turn.products.map(productCells)),
    block(t.summary.raw, turn.raw),
    (turn.others ?? []).map(otherView),
    events.length > 0 && fold(t.page.technical, block(t.page.timeline, events.join("\n")), el("p", "", turn.ranking)),
  ];
}

// The turn at fault comes first. Beside it, the turns that passed are folded.
function turnsView({ turns, hasFault }) {
  return turns.map((turn, at) => {
    if (!turn.title) return turnView(turn);
    const view = fold(el("b", turn.status, `${turn.title} · ${t.standing[turn.status]}`), turnView(turn));
    view.className = "turn";
    view.open = at === 0 || !hasFault || turn.status !== "pass";
    return view;
  });
}

function curlView({ curl, secrets }) {
  const note = [t.page.curl_note, secrets].filter(Boolean).join(" ");
  const button = copyOnClick(el("button", "copy-curl", t.page.copy), () => withNewId(curl));
  return [el("h4", "", t.page.curl, " ", button), el("pre", "curl", withNewId(curl)), el("small", "curl-note", note)];
}

// The worst attempt comes first, and is the only one that is unfolded.
function attemptView(attempt, at) {
  const parts = [
    list(attempt.retries.map((fault) => `↻ ${fault}`)),
    turnsView(attempt),
    attempt.curl[0] && curlView(attempt),
  ];
  if (!attempt.title) return parts;
  const view = fold(el("b", attempt.status, `${attempt.title} · ${t.standing[attempt.status]}`), parts);
  view.className = "attempt";
  view.open = at === 0;
  return view;
}

function docView(title) {
  docs ??= dataOf("docs");
  const view = el("div", "doc");
  // Rendered from Markdown when the report was written, with the doc's own HTML escaped.
  view.innerHTML = docs[title];
  view.querySelectorAll("table").forEach(labelCells);
  return [el("h4", "", `${t.cell.docs} · ${title}`), view];
}

// A sign for each run, the latest last.
function signsView(signs) {
  return el("span", "signs", [...signs].map((sign, at) => {
    const [mark, meaning] = t.signs[sign];
    return Object.assign(el("span", mark, sign), { title: `${t.runs[at]} · ${meaning}` });
  }));
}

function historyView(signs, history) {
  const key = [...new Set(signs)].map((sign) => `${sign} ${t.signs[sign][1]}`).join("  ");
  return (signs || history) && el("p", "history",
    el("b", "", t.page.history), " ", signsView(signs), " ", history, signs && el("small", "", key));
}

function detailView(row, link) {
  details ??= linesOf("details");
  const detail = JSON.parse(details[row.position]);
  return el("div", "",
    el("p", "about", row.tag.map((tag) => [" ", Object.assign(el("a", "badge", tag), { href: hashOf({ tag }) })]),
      " ", detail.about, " ", copyOnClick(el("button", "copy-link", t.page.copy_link), link),
      detail.ticket && [" ", copyOnClick(el("button", "copy-ticket", t.page.copy_ticket), () => withNewId(detail.ticket))]),
    el("div", "contrasts", table(t.page.change, [t.page.field, t.page.before, t.page.now], detail.contrasts)),
    list(detail.remarks),
    historyView(row.signs, detail.history),
    list(detail.expected),
    detail.attempts.map(attemptView),
    detail.docs.map(docView));
}
