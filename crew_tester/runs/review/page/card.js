// One decision. `send` takes the person's choice, and `tryOut` says what a choice would do.

import { button, checkbox, element, faint, find, findAll, labels, row } from "./elements.js";
import { conditionForm } from "./form.js";

const MARKS = ["yes", "no", "near"];

function productList(card, choose) {
  const isSeveral = card.products.length > 1;
  const offered = MARKS.filter((mark) => card.buttons.some((each) => each.action === mark));
  const items = card.products.map((product) => {
    const suggestion = product.suggested && `${labels.suggested} · ${labels[product.suggested]}`;
    const own = (action, label) =>
      button(label, "", () => choose(action, { products: [product.id] }), { className: action, hidden: !isSeveral });
    const about = element(
      "div",
      {},
      element("kbd", {}, `${product.number}`),
      element("strong", { className: "title" }, product.title),
      faint(product.details, "small"),
      faint(product.note, "small"),
    );
    const badge = suggestion && element("span", { className: `total ${product.suggested}` }, suggestion);
    const item = element("li", { className: "row" }, about, badge, offered.map((mark) => own(mark, labels[mark])));
    Object.assign(item.dataset, { number: product.number, suggested: product.suggested ?? "" });
    return item;
  });
  const tip = element("p", { id: "pick", className: "faint", ariaLive: "polite" });
  return [tip, element("ol", { id: "products" }, items)];
}

function earlierAnswer({ answer, changed }) {
  const cells = changed.flatMap(({ part, lines }) => [element("dt", {}, part), element("dd", {}, lines.join("\n"))]);
  return element("div", { id: "earlier", className: "box" }, element("strong", {}, answer), element("dl", {}, cells));
}

// It cannot be confirmed until the person can see what it would do.
function proposal(card, confirm, tryOut) {
  const effect = element("p", { id: "effect" });
  const box = element("div", { id: "proposal", className: "box" }, faint(labels.proposal, "small"));
  box.append(element("strong", {}, card.proposal), effect, confirm);
  box.refresh = async () => {
    Object.assign(effect, { textContent: labels.trying, ariaBusy: "true" });
    confirm.disabled = true;
    const preview = await tryOut();
    Object.assign(effect, { textContent: preview.problem || preview.effect || labels.try_again, ariaBusy: "false" });
    confirm.disabled = !preview.effect;
  };
  effect.onclick = box.refresh;
  return box;
}

function partBoxes(parts) {
  const isNarrowed = parts.some((part) => !part.chosen);
  const summary = element("summary", {}, isNarrowed ? labels.parts_some : labels.parts_all);
  const boxes = row(faint(labels.parts, "span"), parts.map((part) => checkbox(part, "part")));
  // A whole that may change takes its parts with it.
  const onchange = () => {
    for (const box of boxes.querySelectorAll("input")) {
      const name = ["order", "total"].includes(box.value) ? "products" : box.value.split(".")[0];
      const whole = name !== box.value && boxes.querySelector(`[value="${CSS.escape(name)}"]`);
      const isGone = Boolean(whole) && !whole.checked;
      if (isGone !== box.disabled) Object.assign(box, { disabled: isGone, checked: !isGone });
    }
  };
  onchange();
  return element("details", { id: "parts", open: isNarrowed, onchange }, summary, boxes);
}

function openForm() {
  find("form").hidden = false;
  find("form select").focus();
}

export function cardSection(card, send, skip, tryOut) {
  const choice = (action, more = {}) => ({
    decision: card.id,
    action,
    products: card.products.filter((product) => action !== "suggested" || product.suggested).map(({ id }) => id),
    rules: card.rules,
    ignores: findAll("[name=part]:enabled:not(:checked)").map((box) => box.value),
    everywhere: Boolean(find("[name=everywhere]:checked")),
    reason: find("#reason")?.value.trim() ?? "",
    ...more,
  });
  const choose = (action, more) => send(choice(action, more));
  const buttons = card.buttons.map(({ action, key, label }) =>
    button(label, key, () => choose(action), { className: action, id: action }),
  );
  const confirm = buttons.find((each) => each.id === "confirm");
  const guess = confirm && proposal(card, confirm, () => tryOut(choice("confirm")));
  const withRows = (act) => (conditions) => act(choice(card.form.action, { conditions }));
  const form = card.form && conditionForm(card.form, withRows(send), withRows(tryOut));
  // A doubtful link is best settled by a rule. Elsewhere yes or no comes first.
  const leads = card.form && card.form.action !== "rule" && card.parts.length > 0;
  if (form) form.hidden = !leads;
  const reason = { type: "text", id: "reason", placeholder: labels.reason, ariaLabel: labels.reason, maxLength: 500 };
  const refresh = () => [guess, !(guess && leads) && form].forEach((each) => each && each.refresh());
  return element(
    "section",
    { id: "card", refresh },
    faint(card.kind, "span"),
    element("span", { id: "reach", className: "faint" }, card.reach),
    element("h2", {}, card.title),
    card.quote && element("blockquote", {}, card.quote),
    guess,
    card.notes.map((note) => faint(note)),
    card.earlier && earlierAnswer(card.earlier),
    card.products.length > 0 && productList(card, choose),
    leads && form,
    row(
      buttons.filter((each) => each !== confirm),
      form && !leads && button(card.form.title, "R", openForm, { id: "form" }),
      button(labels.skip, "S", skip, { id: "skip" }),
      card.takes_reason && element("input", reason),
    ),
    !leads && form,
    card.rules.length > 0 && element("ul", { id: "rules" }, card.rules.map((rule) => element("li", {}, rule))),
    card.everywhere && element("div", { className: "row", onchange: refresh }, checkbox(card.everywhere, "everywhere")),
    card.parts.length > 0 && partBoxes(card.parts),
  );
}
