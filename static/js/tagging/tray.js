// The list of chosen tags, and the parts of a phrase that may take its place.

import { element, fill } from "./dom.js";

const MARKS = { shows: gettext("shows"), about: gettext("is about") };

export function showChosen(list, sheet, afterLast) {
  const hadFocus = list.contains(document.activeElement);
  list.replaceChildren(...sheet.picks.map((pick) => row(sheet, pick)));
  list.scrollTop = list.scrollHeight;
  if (hadFocus) (list.querySelector("button") ?? afterLast).focus();
}

/** With no phrase, or one that has just been dropped, the box is hidden. */
export function showParts(box, sheet, phrase) {
  const isPickedPhrase = phrase && sheet.has(phrase) && [...sheet.indexesIn(phrase)].length > 1;
  const buttons = (isPickedPhrase ? sheet.alternativesTo(phrase) : []).map((part) =>
    element("button", { type: "button", dir: "auto", onclick: () => sheet.replace(phrase, part) }, part.spelling),
  );
  box.lastElementChild.replaceChildren(...buttons);
  box.lastElementChild.lang = sheet.work.language;
  box.hidden = !buttons.length;
}

function row(sheet, pick) {
  const ariaLabel = fill(gettext("Drop %(tag)s"), { tag: pick.spelling });
  const spelling = element("bdi", { lang: sheet.work.language }, pick.spelling);
  const chip = element("button", { type: "button", className: "tag", ariaLabel }, spelling);
  chip.onclick = () => sheet.toggle(pick);
  return element("li", {}, chip, sheet.work.asks_marks ? markButton(sheet, pick) : "");
}

function markButton(sheet, pick) {
  const button = element("button", { type: "button" });
  function show() {
    const label = MARKS[pick.mark];
    Object.assign(button, { className: `mark ${pick.mark}`, textContent: label, ariaLabel: `${pick.spelling}: ${label}` });
  }
  button.setAttribute("aria-describedby", "marks-help");
  button.onclick = () => {
    if (!sheet.isFrozen) sheet.mark(pick, pick.mark === "shows" ? "about" : "shows");
    show();
  };
  show();
  return button;
}
