// The keys and clicks of the page on which one picture's tags are checked.
import { byId } from "../tagging/dom.js";
import { Choices } from "./choices.js";
import "./terms.js";

const NOT_SAVED = "Not saved: the server cannot be reached. Your edits are kept. Try again.";
const [form, list, field] = ["check", "choices", "new"].map(byId);
const boxOf = (row) => row.querySelector("input");
const focusedRow = () => document.activeElement.closest("#choices li");
const choices = new Choices(list, `tags ${form.dataset.item} ${form.version.value}`, showUndo);
/** The tag that the field is to replace, if any. */
let edited = null;
let isSaving = false;

function showUndo() {
  const undoesSave = !choices.canUndo && byId("undo-saved");
  byId("undo").disabled = !choices.canUndo && !undoesSave;
  byId("undo").textContent = undoesSave ? "Undo the last save" : "Undo";
  byId("redo").hidden = !choices.canRedo && (choices.canUndo || !byId("redo-saved"));
}

function undo() {
  if (choices.canUndo) choices.step(-1);
  else byId("undo-saved")?.requestSubmit();
  byId("save").focus();
}

function redo() {
  if (choices.canRedo) choices.step(1);
  else if (!choices.canUndo) byId("redo-saved")?.requestSubmit();
  byId("save").focus();
}

function startTyping(text, replaced = null) {
  [field.value, edited] = [text, replaced];
  byId("add").textContent = replaced ? "Change" : "Add";
  field.focus();
}

function stopTyping() {
  startTyping("");
  byId("save").focus();
}

function takeTyped() {
  const text = field.value.trim();
  if (text && edited) choices.replace(edited, text);
  else if (text) choices.add(text);
  stopTyping();
}

function edit(row) {
  if (row) startTyping(boxOf(row).value, boxOf(row).value);
}

function choose(step) {
  const { rows } = choices;
  const index = focusedRow() ? rows.indexOf(focusedRow()) + step : Math.min(step, 0);
  if (rows.length) boxOf(rows.at(index % rows.length)).focus();
}

async function save(event) {
  event.preventDefault();
  if (isSaving) return;
  takeTyped();
  isSaving = true;
  const request = { method: "POST", headers: { Accept: "application/json" } };
  const body = new URLSearchParams(new FormData(form));
  const response = await fetch(location.href, { ...request, body }).catch(() => null);
  const reply = await response?.json().catch(() => null);
  if (reply?.next) {
    choices.forgetDraft();
    return location.assign(reply.next);
  }
  // Someone who has been signed out signs in again, and finds the edits as they were.
  if (response?.redirected || response?.status === 403) return location.reload();
  if (reply?.error) form.version.value = reply.version;
  Object.assign(byId("error"), { textContent: reply?.error ?? NOT_SAVED, hidden: false });
  isSaving = false;
}

function actionFor({ key, code, shiftKey }) {
  // On a French keyboard the keys of the digits give other characters.
  const digit = /^[0-9]$/.test(key) ? key : code.match(/^Digit([0-9])$/)?.[1];
  if (digit) return () => choices.rows[(Number(digit) + 9) % 10]?.querySelector("input").click();
  const vertically = (step) => () => (shiftKey ? choices.move(focusedRow(), step) : choose(step));
  const named = {
    a: () => field.focus(),
    f2: () => edit(focusedRow()),
    arrowup: vertically(-1),
    arrowdown: vertically(1),
    arrowleft: () => byId("previous")?.click(),
    arrowright: () => byId("skip")?.click(),
  }[key.toLowerCase()];
  // Any other letter begins a tag, so that typing one can do no harm.
  return named ?? (/^\p{L}$/u.test(key) && (() => startTyping(field.value + key, edited)));
}

function onKey(event) {
  const { target, key } = event;
  if (event.altKey || event.isComposing || target.closest(".masthead")) return;
  let action;
  if (target === field) {
    if (key === "Enter" && field.value.trim()) action = takeTyped;
    if (key === "Escape") action = stopTyping;
  } else if (event.ctrlKey || event.metaKey) {
    action = { z: event.shiftKey ? redo : undo, y: redo }[key.toLowerCase()];
  } else if (key === "Enter") {
    // A held key would accept pictures that nobody has seen.
    if (event.repeat) action = () => {};
    else if (!target.matches("a, button")) action = () => form.requestSubmit();
  } else if (key === " " && target === byId("save")) {
    // The space in a tag that was typed too early must not save the picture.
    action = () => {};
  } else if (!(target.matches(".marked") && /^Arrow(Up|Down)$/.test(key))) {
    action = actionFor(event);
  }
  if (!action) return;
  event.preventDefault();
  // Holding the key for undo would take back one save after another.
  if (!(event.repeat && action === undo && !choices.canUndo)) action();
}

/** A click on a word adds that word, and dragging over some words adds them as a phrase. */
function addFromText({ target, detail }) {
  const phrase = getSelection().toString().replace(/\s+/g, " ").trim();
  const text = phrase && detail === 1 ? phrase : target.dataset.tag;
  if (!text || text.split(" ").length > 7) return;
  choices.add(text);
  getSelection().removeAllRanges();
  byId("save").focus({ preventScroll: true });
}

document.addEventListener("keydown", onKey);
byId("save").addEventListener("keyup", (event) => event.key === " " && event.preventDefault());
form.addEventListener("submit", save);
byId("undo").addEventListener("click", undo);
byId("redo").addEventListener("click", redo);
byId("add").addEventListener("click", takeTyped);
list.addEventListener("click", ({ target }) => {
  if (target.dataset.move) choices.move(target.closest("li"), Number(target.dataset.move));
  if ("edit" in target.dataset) edit(target.closest("li"));
});
for (const text of document.querySelectorAll("#checking :is(h1, .marked)")) {
  text.addEventListener("click", addFromText);
}
// The Back button may restore this page from the cache, as it was while it saved.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
addEventListener("beforeunload", (event) => choices.canUndo && !isSaving && event.preventDefault());
showUndo();
// The autofocus attribute takes effect only with the first paint, and a quick key would be lost.
byId("save").focus();
