// One decision. `send` takes the person's choice.

import { button, checkbox, element, faint, find, findAll, labels, row } from "./elements.js";
import { conditionForm } from "./form.js";

const KEYS = { yes: "Y", no: "N", near: "C", suggested: "A", remark: "M", unlinked: "X", confirm: "K", waive: "W" };
const MARKS = ["yes", "no", "near"];

function productList(card, choose) {
  const isSeveral = card.products.length > 1;
  const offered = MARKS.filter((mark) => card.buttons.some((each) => each.action === mark));
  const items = card.products.map((product, at) => {
    const suggestion = product.suggested && `${labels.suggested} · ${labels[product.suggested]}`;
    const marks = offered.map((mark) =>
      button(labels[mark], "", () => choose(mark, { products: [product.id] }), { className: mark }),
    );
    const about = element(
      "div",
      {},
      isSeveral && at < 9 && element("kbd", {}, `${at + 1}`),
      element("strong", { className: "title" }, product.title),
      faint(product.details, "small"),
      faint(product.note, "small"),
    );
    const badge = suggestion && element("span", { className: `total ${product.suggested}` }, suggestion);
    return element("li", { className: "row" }, about, badge, isSeveral && marks);
  });
  return [element("ol", { id: "products" }, items), isSeveral && faint(labels.pick)];
}

function openForm() {
  find("form").hidden = false;
  find("form select").focus();
}

export function cardSection(card, send, skip) {
  const choose = (action, more = {}) => {
    const products = card.products.filter((product) => action !== "suggested" || product.suggested);
    send({
      decision: card.id,
      action,
      products: products.map((product) => product.id),
      parts: findAll("[name=part]:checked").map((box) => box.value),
      everywhere: Boolean(find("[name=everywhere]:checked")),
      reason: find("#reason")?.value.trim() ?? "",
      ...more,
    });
  };
  const buttons = card.buttons.map(({ action, label }) =>
    button(label, KEYS[action], () => choose(action), { className: action, id: action }),
  );
  const form = card.form && conditionForm(card.form, (conditions) => choose(card.form.action, { conditions }));
  // A doubtful link is best settled by its form. Elsewhere yes or no comes first.
  const leads = card.form && card.form.action !== "rule" && card.parts.length > 0;
  if (form) form.hidden = !leads;
  const reason = { type: "text", id: "reason", placeholder: labels.reason, ariaLabel: labels.reason, maxLength: 500 };
  return element(
    "section",
    { id: "card" },
    faint([card.kind, card.reach].filter(Boolean).join(" · ")),
    element("h2", {}, card.title),
    card.quote && element("blockquote", {}, card.quote),
    card.notes.map((note) => faint(note)),
    card.products.length > 0 && productList(card, choose),
    leads && form,
    row(
      buttons,
      form && !leads && button(card.form.title, "R", openForm, { id: "form" }),
      button(labels.skip, "S", skip, { id: "skip" }),
      card.takes_reason && element("input", reason),
    ),
    !leads && form,
    card.parts.length > 0 && row(faint(labels.parts, "span"), card.parts.map((part) => checkbox(part, "part"))),
    card.everywhere && row(checkbox(card.everywhere, "everywhere")),
  );
}
