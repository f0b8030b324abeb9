// The list of chosen tags. Where the campaign asks, each has a choice of "shows" or "is about".

import { element } from "./dom.js";

const MARKS = { shows: "Shows", about: "Is about" };
const MARK_OF_KEY = { s: "shows", a: "about" };

export function showChosen(list, sheet, afterLast) {
  const hadFocus = list.contains(document.activeElement);
  list.replaceChildren(...sheet.picks.map((pick, place) => row(sheet, pick, place, afterLast)));
  list.scrollTop = list.scrollHeight;
  if (hadFocus) (list.querySelector("button") ?? afterLast).focus();
}

/** The first choice of the first tag that has no mark yet. */
export const firstUnmarked = (list) => list.querySelector(".marks:not(:has(:checked)) input");

function row(sheet, pick, place, afterLast) {
  const properties = { ariaLabel: `Drop ${pick.spelling}`, onclick: () => sheet.toggle(pick) };
  const chip = element("button", { type: "button", dir: "auto", ...properties }, pick.spelling);
  return element("li", {}, chip, sheet.work.asks_marks ? marks(sheet, pick, place, afterLast) : "");
}

function marks(sheet, pick, place, afterLast) {
  const choices = Object.entries(MARKS).map(([value, label]) => {
    const state = { checked: pick.mark === value, onchange: () => sheet.mark(pick, value) };
    return element("label", {}, element("input", { type: "radio", name: `mark-${place}`, value, ...state }), label);
  });
  const group = element("span", { className: "marks", role: "radiogroup", lang: "en", ariaLabel: pick.spelling }, ...choices);
  group.onkeydown = (event) => {
    const mark = MARK_OF_KEY[event.key.toLowerCase()];
    if (!mark || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    event.stopPropagation();
    group.querySelector(`[value="${mark}"]`).click();
    (firstUnmarked(group.closest("ol")) ?? afterLast).focus();
  };
  return group;
}
