// The product's number that is being typed. While there is one, no key answers for any other product.

import { find, findAll, labels } from "./elements.js";

let typed = "";

export function pick(digits = typed) {
  typed = find("#products") ? digits : "";
  const items = findAll("#products li");
  items.forEach((item) => item.classList.toggle("picked", typed !== "" && +item.dataset.number === +typed));
  const picked = find(".picked");
  if (items.length === 0) return;
  if (typed) (picked ?? find("#pick")).scrollIntoView({ block: "nearest" });
  const tip = typed === "" ? (items.length > 1 ? labels.pick : "") : `${picked ? labels.picked : labels.no_product} ${labels.clear}`;
  find("#pick").textContent = tip.replace("{number}", typed);
  find("#pick").className = typed !== "" && !picked ? "no" : "faint";
}

export const typeKey = (key) => pick(key === "backspace" ? typed.slice(0, -1) : typed + key);

// The button that a key stands for, once the number is taken into account.
export function forThePick(target) {
  if (typed === "" || !["yes", "no", "near", "suggested"].includes(target.id)) return target;
  const mark = target.id === "suggested" ? find(".picked")?.dataset.suggested : target.id;
  return mark ? find(`.picked button.${mark}`) : null;
}
