// The list of cases. Its filters and its open case live in the address, so links, reload and Back all work.
const PAGE = 100;
const form = document.querySelector(".filters");
const selects = [...form.querySelectorAll("select")];
const searchable = (text) => text.normalize("NFKC").toLowerCase();
const rows = linesOf("rows").map((line, position) => {
  const row = JSON.parse(line);
  return { ...row, position, text: searchable([row.id, row.question, ...row.tag, row.why, row.more].join("\n")) };
});
let matching = [];
let shown = 0;
let shownHash;
// The case that a link put first, ahead of its turn.
let liftedId;

const hashOf = (state) => `#${String(new URLSearchParams(Object.entries(state).filter(([, value]) => value))) || "cases"}`;
const filters = () => Object.fromEntries(new FormData(form));

function remember(state, how) {
  notePlace();
  history[how](null, "", hashOf(state));
  shownHash = location.hash;
}

// Each step of the history keeps its place, as the browser cannot find it again in a list that is built anew.
function notePlace() {
  if (location.hash !== shownHash) return;
  const open = [...document.querySelectorAll(".case[open]")].map((view) => view.dataset.id);
  // From the list's top while in the list, as the cards above it may fold in another way after a reload.
  const inList = -byId("cases").getBoundingClientRect().top;
  history.replaceState({ shown, open, liftedId, inList, fromTop: scrollY }, "");
}

function returnTo(place) {
  showMatching(place.liftedId);
  while (shown < Math.min(place.shown, matching.length)) showMore();
  for (const view of byId("list").children) if (place.open.includes(view.dataset.id)) view.unfold();
  scrollTo(0, place.inList < 0 ? place.fromTop : scrollY + byId("cases").getBoundingClientRect().top + place.inList);
}

function caseView(row) {
  const cells = row.cells.map((cell, at) => `${t.columns[at + 2]} ${cell}`).join(" · ");
  const head = el("summary", "",
    el("b", row.standing[0], row.status),
    el("span", "", row.news && el("span", `badge ${row.change[0]}`, row.news), " ",
      el("small", "id", row.id), " ", el("span", "question", row.question)),
    el("small", "", row.signs && [signsView(row.signs), " "], cells),
    row.why && el("span", "why", row.why));
  const view = el("details", "case", head);
  const link = () => new URL(hashOf({ case: row.id }), location.href).href;
  view.dataset.id = row.id;
  const fill = () => view.children.length === 1 && view.append(detailView(row, link));
  view.addEventListener("toggle", fill);
  // The toggle event comes too late for whoever scrolls next.
  view.unfold = () => {
    view.open = true;
    fill();
  };
  head.addEventListener("click", () =>
    remember({ ...filters(), case: view.open ? "" : row.id }, view.open ? "replaceState" : "pushState"));
  return view;
}

function showMore() {
  const added = matching.slice(shown, shown + PAGE).map(caseView);
  byId("list").append(...added);
  shown += added.length;
  byId("more").hidden = shown >= matching.length;
  const count = t.page.showing.replace("{shown}", shown).replace("{total}", matching.length);
  byId("count").textContent = shown ? count : t.page.none;
  return added;
}

function showMatching(linkedId) {
  const chosen = filters();
  const terms = searchable(chosen.search).split(/\s+/);
  matching = rows.filter((row) =>
    selects.every(({ name }) => !chosen[name] || row[name].includes(chosen[name])) &&
    terms.every((term) => row.text.includes(term)));
  // A linked case beyond the first page is put first, rather than thousands being built to reach it.
  const at = matching.findIndex((row) => row.id === linkedId);
  liftedId = at >= PAGE ? linkedId : undefined;
  if (at >= PAGE) matching.unshift(...matching.splice(at, 1));
  shown = 0;
  byId("list").replaceChildren();
  byId("clear").hidden = !Object.values(chosen).some(Boolean);
  showMore();
}

function showAddress() {
  if (location.hash === shownHash) return;
  shownHash = location.hash;
  const state = new URLSearchParams(location.hash.slice(1));
  for (const control of form.elements) {
    const value = state.get(control.name) ?? "";
    // A link from another run may name a cause that this one does not have. It then fits no case.
    if (control.options && ![...control.options].some((option) => option.value === value)) control.add(new Option(value));
    control.value = value;
  }
  const id = state.get("case");
  byId("missing").hidden = !id || rows.some((row) => row.id === id);
  byId("missing").textContent = t.page.no_such_case.replace("{id}", () => id);
  if (history.state) returnTo(history.state);
  else goTo(id);
}

function goTo(id) {
  showMatching(id);
  const linked = [...byId("list").children].find((view) => view.dataset.id === id);
  linked?.unfold();
  if (location.hash && location.hash !== "#top") {
    (linked ?? byId("cases")).scrollIntoView();
    (linked?.firstChild ?? byId("cases").querySelector("h2")).focus({ preventScroll: true });
  }
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", ({ target }) => {
  // A search is one step of the history, not one for each letter.
  const isTyping = target.name === "search" && new URLSearchParams(location.hash.slice(1)).has("search");
  remember(filters(), isTyping ? "replaceState" : "pushState");
  byId("missing").hidden = true;
  showMatching();
});
byId("more").addEventListener("click", () => showMore()[0].firstChild.focus());
// A link to what is already shown changes no address, and must still lead there.
document.addEventListener("click", ({ target }) => {
  if (target.closest("a[href*='=']")?.hash === location.hash) byId("cases").scrollIntoView();
});
// On a phone the notes would fill the screen above the cases.
if (matchMedia("(max-width: 700px)").matches) byId("notes")?.removeAttribute("open");
history.scrollRestoration = "manual";
let noting;
addEventListener("scroll", () => {
  // Browsers limit how often the history may be written.
  clearTimeout(noting);
  noting = setTimeout(notePlace, 100);
});
addEventListener("click", notePlace, { capture: true });
addEventListener("beforeunload", notePlace);
addEventListener("hashchange", showAddress);
showAddress();
