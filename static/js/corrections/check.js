// Editing one picture's tags. The list is an ordinary form, which is sent when it is saved.
import { byId } from "../tagging/dom.js";
import "./terms.js";

const [form, list, newTag] = ["check", "choices", "new"].map(byId);
const boxOf = (row) => row.querySelector("input");
const focusedRow = () => document.activeElement.closest("#choices li");

/** The list as it was before each edit: its rows in order, each with whether it is kept. */
const history = [];
const snapshot = () => [...list.children].map((row) => [row, boxOf(row).checked]);
let current = snapshot();

function recordEdit() {
  history.push(current);
  current = snapshot();
  showUndo();
}

function showUndo() {
  byId("undo").disabled = !history.length && !byId("undo-saved");
  byId("undo").textContent = history.length || !byId("undo-saved") ? "Undo" : "Undo the last save";
}

function undo() {
  if (!history.length) return byId("undo-saved")?.requestSubmit();
  current = history.pop();
  list.replaceChildren(...current.map(([row]) => row));
  for (const [row, isKept] of current) boxOf(row).checked = isKept;
  byId("save").focus();
  showUndo();
}

function move(row, step) {
  const neighbour = step < 0 ? row?.previousElementSibling : row?.nextElementSibling;
  if (!neighbour) return;
  // Moving the neighbour leaves the focus where it is.
  row.insertAdjacentElement(step < 0 ? "afterend" : "beforebegin", neighbour);
  recordEdit();
}

function add() {
  const text = newTag.value.trim();
  newTag.value = "";
  if (!text) return;
  const isSame = (row) => boxOf(row).value.toLowerCase() === text.toLowerCase();
  let row = [...list.children].find(isSame);
  if (!row) {
    row = list.appendChild(byId("choice").content.firstElementChild.cloneNode(true));
    row.querySelector("b").textContent = boxOf(row).value = text;
  }
  boxOf(row).checked = true;
  recordEdit();
}

function choose(step) {
  const rows = [...list.children];
  const index = focusedRow() ? rows.indexOf(focusedRow()) + step : Math.min(step, 0);
  if (rows.length) boxOf(rows.at(index % rows.length)).focus();
}

function actionFor({ key, code, shiftKey }) {
  // On a French keyboard the keys of the digits give other characters.
  const digit = /^[0-9]$/.test(key) ? key : code.match(/^Digit([0-9])$/)?.[1];
  if (digit) return () => list.children[(Number(digit) + 9) % 10]?.querySelector("input").click();
  const vertically = (step) => () => (shiftKey ? move(focusedRow(), step) : choose(step));
  return {
    a: () => newTag.focus(),
    u: undo,
    arrowup: vertically(-1),
    arrowdown: vertically(1),
    arrowleft: () => byId("previous")?.click(),
    arrowright: () => byId("skip")?.click(),
  }[key.toLowerCase()];
}

function onKey(event) {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  let action;
  if (target === newTag) {
    if (key === "Enter" && newTag.value.trim()) action = add;
    if (key === "Escape") action = () => byId("save").focus();
  } else if (key === "Enter") {
    // A held key would accept pictures that nobody has seen.
    if (event.repeat) action = () => {};
    else if (!target.matches("a, button")) action = () => form.requestSubmit();
  } else if (!(target.matches(".marked") && key.startsWith("Arrow"))) {
    action = actionFor(event);
  }
  if (action) {
    event.preventDefault();
    action();
  }
}

byId("checking").addEventListener("keydown", onKey);
byId("undo").addEventListener("click", undo);
byId("add").addEventListener("click", add);
list.addEventListener("change", recordEdit);
list.addEventListener("click", ({ target }) => {
  if (!target.dataset.move) return;
  move(target.closest("li"), Number(target.dataset.move));
  boxOf(target.closest("li")).focus();
});
form.addEventListener("submit", () => history.splice(0));
addEventListener("beforeunload", (event) => history.length && event.preventDefault());
showUndo();
// The autofocus attribute takes effect only with the first paint, and a quick key would be lost.
byId("save").focus();
