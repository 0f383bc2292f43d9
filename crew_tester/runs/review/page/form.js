// The form of field, relation and value, for a rule, a link or an order.

import { button, element, faint, labels, row } from "./elements.js";

const MOST_CONDITIONS = 10;
const TAKE_A_LIST = ["is", "is_not", "contains", "not_contains"];
const TYPING_MS = 300;
let lists = 0;

const option = (each) => element("option", { value: each.value, selected: each.chosen }, each.label);

function targetOptions(targets) {
  const groups = [...new Set(targets.map((target) => target.group))];
  return groups.flatMap((label) => {
    const options = targets.filter((target) => target.group === label).map(option);
    return label ? element("optgroup", { label }, options) : options;
  });
}

function conditionRow(form, isRemovable) {
  const prompt = option({ value: "", label: labels.choose });
  const target = element("select", { name: "target", ariaLabel: labels.field }, prompt, targetOptions(form.targets));
  const relation = element("select", { name: "relation", ariaLabel: labels.relation });
  const name = form.action === "link" ? labels.scale : labels.value;
  const examples = element("datalist", { id: `examples-${++lists}` });
  // One box holds one value, whatever marks are in it.
  const valueBox = () => {
    const box = element("input", { type: "text", name: "value", placeholder: name, ariaLabel: name, maxLength: 500 });
    box.setAttribute("list", examples.id);
    return box;
  };
  const addValue = () => {
    another.before(valueBox());
    another.previousSibling.focus();
  };
  const another = button(labels.another, "", addValue, { className: "another" });
  const values = element("span", { className: "row" }, valueBox(), another);
  relation.onchange = () => {
    values.hidden = form.action === "order" || ["present", "absent"].includes(relation.value);
    another.hidden = !TAKE_A_LIST.includes(relation.value);
  };
  target.onchange = () => {
    const chosen = form.targets.find((each) => each.value === target.value);
    const relations = chosen?.relations ?? [];
    // A link that is saved unread would fail right replies.
    const mustChoose = form.action !== "rule" && !relations.some((each) => each.chosen);
    relation.replaceChildren(...[...(mustChoose ? [{ value: "", label: labels.relation }] : []), ...relations].map(option));
    relation.hidden = !chosen;
    examples.replaceChildren(...(chosen?.examples ?? []).map((text) => element("option", { value: text })));
    relation.onchange();
  };
  target.onchange();
  const remove = () => {
    const { form: whole } = target;
    node.remove();
    whole.refresh();
  };
  const node = row(target, relation, values, examples, isRemovable && button(labels.remove, "", remove));
  node.classList.add("condition");
  return node;
}

export function conditionForm(form, save, tryOut) {
  const rows = () => [...node.querySelectorAll(".condition")];
  const add = () => rows().length < MOST_CONDITIONS && rows().at(-1).after(conditionRow(form, true));
  const preview = element("p", { id: "preview", ariaLive: "polite" });
  const submit = button(labels.save, form.action === "rule" ? "" : "L", () => {}, { type: "submit", id: "save" });
  const node = element(
    "form",
    { autocomplete: "off" },
    element("strong", {}, form.title),
    faint(form.note),
    conditionRow(form, false),
    preview,
    row(submit, form.action === "rule" && button(labels.add, "", add, { id: "add" })),
  );
  const conditions = () =>
    rows().map((each) => ({
      target: each.querySelector("[name=target]").value,
      relation: each.querySelector("[name=relation]").value,
      values: [...each.querySelectorAll("[name=value]")].map((box) => box.value),
    }));
  let timer;
  node.refresh = node.oninput = () => {
    clearTimeout(timer);
    if (node.hidden) return;
    Object.assign(preview, { textContent: "", ariaBusy: "true" });
    const own = (timer = setTimeout(async () => {
      const isFilled = node.isConnected && conditions().every(({ target, relation }) => target && relation);
      const { rule, effect, problem } = isFilled ? await tryOut(conditions()) : {};
      if (own !== timer) return;
      Object.assign(preview, { textContent: problem || [rule, effect].filter(Boolean).join("\n"), ariaBusy: "false" });
    }, TYPING_MS));
  };
  node.onsubmit = (event) => {
    event.preventDefault();
    save(conditions());
  };
  return node;
}
