// Asks the server what to show, and turns keys into clicks. Nothing that must last is kept here.

import { answersSection } from "./answers.js";
import { cardSection } from "./card.js";
import { button, element, faint, find, findAll, labels, row } from "./elements.js";
import { forThePick, pick, typeKey } from "./picking.js";
import { replySection } from "./reply.js";

// Longer than the gap of a double press, and too short to read a card in.
const PAUSE_MS = 500;
const place = { skipped: [], with_optional: false, ...JSON.parse(sessionStorage.getItem(location.pathname)) };
const isBusy = () => document.body.ariaBusy === "true";
let shown = {};
let requests = 0;

async function post(path, body = {}) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, request).catch(() => null);
  if (!response || response.status === 403) throw new Error(labels.offline);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

// A key pressed while the last answer is on its way would answer a card that nobody has seen.
async function whenIdle(work) {
  if (isBusy()) return;
  document.body.ariaBusy = "true";
  requests += 1;
  try {
    await work();
  } catch (error) {
    find("#problem").textContent = error.message;
  }
  document.body.ariaBusy = "false";
}

const visit = (more = {}) => whenIdle(async () => show(await post("visit", { ...place, ...more })));
const tryOut = (choice) => post("preview", choice).catch((error) => ({ problem: error.message }));

const answer = (choice) =>
  whenIdle(async () => {
    pick("");
    show(await post("visit", { ...place, choice }));
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  });

function move(changes) {
  if (isBusy()) return;
  sessionStorage.setItem(location.pathname, JSON.stringify(Object.assign(place, changes)));
  visit();
}

const finish = () =>
  whenIdle(async () => {
    shown = {};
    await post("finish");
    findAll("header button, #news li, #done p").forEach((node) => node.remove());
    find("main").replaceChildren(element("section", { id: "finished" }, labels.finished));
  });

function listAnswers() {
  if (isBusy()) return;
  if (find("#answers")) return visit({ showing: shown.card?.id });
  const search = async (words) => (await post("visit", { search: words })).answers;
  find("main").replaceChildren(answersSection(search, (withdraw) => visit({ withdraw })));
  find("#answers input").focus();
}

function buildHeader() {
  find("header").append(
    element("h1", {}, labels.title),
    element("span", { id: "totals", className: "row" }),
    element("span", { id: "progress", className: "faint" }),
    button(labels.answers, "F", listAnswers, { id: "find" }),
    button(labels.undo, "U", () => visit({ turn: shown.undo }), { id: "undo" }),
    button(labels.redo, "Z", () => visit({ turn: shown.redo }), { id: "redo" }),
    button(labels.finish, "", finish, { id: "finish" }),
  );
}

function showProgress(view) {
  const totals = view.totals.map((total) => element("span", { className: `total ${total.value}` }, total.label));
  find("#totals").replaceChildren(...totals);
  find("#progress").textContent = view.progress;
  if (view.is_judging) judgeMore();
}

// A large run is judged while the person reads. Only the counts change under their eyes.
async function judgeMore() {
  const before = requests;
  const view = await post("visit", { ...place, showing: shown.card?.id, judge_more: true }).catch(() => null);
  if (!view || view.problem || requests !== before) return;
  if (find("#ending")) return show({ ...view, done: shown.done });
  if (find("#reach") && view.card?.id === shown.card.id) find("#reach").textContent = view.card.reach;
  showProgress(view);
}

function endingSection(view) {
  return element(
    "section",
    { id: "ending" },
    element("h2", {}, view.ending),
    view.stuck.map((line) => faint(line)),
    row(
      view.has_skipped && button(labels.unskip, "S", () => move({ skipped: [] }), { id: "unskip" }),
      view.optional && button(view.optional, "O", () => move({ with_optional: true }), { id: "optional" }),
      button(labels.finish, "", finish, { className: "suggested" }),
    ),
  );
}

function show(view) {
  const { card } = view;
  const isSame = Boolean(find("#card")) && card?.id === shown.card?.id;
  shown = view;
  showProgress(view);
  find("#undo").disabled = !view.undo;
  find("#redo").hidden = !view.redo;
  find("#problem").textContent = view.problem;
  find("#done").replaceChildren(...view.done.map((line) => element("p", {}, line)));
  find("#news").replaceChildren(...view.news.map((line) => element("li", {}, line)));
  // A form that was refused keeps what was typed into it.
  if (view.problem && isSame && card.products.length === 0) return;
  if (!isSame) scrollTo(0, 0);
  if (!card) return find("main").replaceChildren(endingSection(view));
  const skip = () => move({ skipped: [...place.skipped, card.id] });
  find("main").replaceChildren(cardSection(card, answer, skip, tryOut), replySection(card.reply));
  find("#card").refresh();
  pick(isSame ? undefined : "");
}

function onKey(event) {
  if (event.key === "Escape") return find("#answers") ? listAnswers() : [document.activeElement.blur(), pick("")];
  const isTyping = event.target.matches("input[type=text], select");
  if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  // With a Chinese input method on, the key has no name of its own, but its place has.
  const key = (event.key === "Process" ? event.code.replace(/^Key|^Digit|^Numpad/, "") : event.key).toLowerCase();
  // Also while busy: with its number lost, the next key would answer for every product.
  if (/^(\d|backspace)$/.test(key)) return typeKey(key);
  const target = findAll("button[data-key]").find((each) => each.dataset.key === key);
  if (!target) return;
  event.preventDefault();
  if (!target.closest("[hidden]")) forThePick(target)?.click();
}

const given = await post("labels");
Object.assign(labels, given.labels);
document.documentElement.lang = given.lang;
document.title = `${labels.title} · crew-tester`;
document.addEventListener("keydown", onKey);
buildHeader();
show(await post("visit", place));
document.body.ariaBusy = "false";
