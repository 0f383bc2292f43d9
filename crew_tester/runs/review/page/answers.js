// The list of earlier answers. `search` gives those that have some words, and `withdraw` opens one again.

import { button, element, faint, labels } from "./elements.js";

export function answersSection(search, withdraw) {
  const list = element("ul");
  const input = element("input", { type: "text", placeholder: labels.search, ariaLabel: labels.search, maxLength: 500 });
  const item = ({ value, label }) =>
    element("li", { className: "row" }, element("div", {}, label), value && button(labels.change, "", () => withdraw(value)));
  input.oninput = async () => {
    const words = input.value;
    list.ariaBusy = "true";
    const found = await search(words);
    if (words !== input.value) return;
    list.replaceChildren(...found.map(item));
    list.ariaBusy = "false";
  };
  input.oninput();
  return element("section", { id: "answers" }, element("h2", {}, labels.answers), faint(labels.answers_note), input, list);
}
