// The reply that a decision is about.

import { element, labels } from "./elements.js";

function productTable(reply) {
  const cells = (tag, texts) => texts.map((text) => element(tag, {}, text));
  const rows = reply.rows.map((values, at) =>
    element("tr", { className: reply.marked.includes(at) ? "marked" : "" }, cells("td", [`${at + 1}`, ...values])),
  );
  const head = element("tr", {}, cells("th", ["#", ...reply.columns]));
  return element("div", { className: "scroll", tabIndex: 0 }, element("table", {}, head, rows));
}

const folded = (label, text) => text && element("details", {}, element("summary", {}, label), element("pre", {}, text));

function laidOut(reply) {
  const cells = reply.facts.flatMap(([name, text]) => [element("dt", {}, name), element("dd", {}, text)]);
  return [element("dl", {}, cells), reply.rows.length > 0 && productTable(reply)];
}

export function replySection(reply) {
  const turns = reply.turns.map((turn) => element("div", { className: "turn" }, element("h3", {}, labels.turn), laidOut(turn)));
  return element("section", { id: "reply" }, laidOut(reply), turns, folded(labels.raw, reply.raw));
}
