// Picking by keyboard: a combobox over the text's words and phrases.

import { element } from "./dom.js";
import { distinct } from "./sheet.js";

const MAX_MATCHES = 7;

/** Normalises text, so that "cafe" finds "Café" and "red tailed" finds "red-tailed". */
const plain = (text) =>
  text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ").trim();

// In these scripts no space marks where a word begins, so a query may begin anywhere.
const UNSPACED = /^[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}\p{sc=Tibt}]/u;

const contains = (text, query) => ` ${text}`.includes(UNSPACED.test(query) ? query : ` ${query}`);

export class Finder {
  #matches = [];
  #active = 0;

  constructor(input, list, { onPreview, onNoMatch }) {
    Object.assign(this, { input, list, onPreview, onNoMatch });
    input.addEventListener("input", () => this.#search());
    input.addEventListener("focus", () => this.#search());
    input.addEventListener("blur", () => this.#show([]));
    input.addEventListener("keydown", (event) => this.#press(event));
    // This keeps the focus in the field, whose blur would close the list before the click lands.
    list.addEventListener("pointerdown", (event) => event.preventDefault());
  }

  use(sheet) {
    this.sheet = sheet;
    this.entries = sheet.candidates.map((candidate) => ({
      ...candidate,
      plain: plain(candidate.spelling),
    }));
    this.#clear();
  }

  #search() {
    const query = plain(this.input.value);
    if (!query) return this.#show([]);
    const found = this.entries.filter((entry) => contains(entry.plain, query));
    // The shortest match that starts with the query comes first, so a whole word picks itself.
    const isInside = (entry) => !entry.plain.startsWith(query);
    found.sort((a, b) => isInside(a) - isInside(b) || a.plain.length - b.plain.length);
    this.#show(distinct(found).slice(0, MAX_MATCHES));
  }

  #show(matches) {
    this.#matches = matches;
    this.list.replaceChildren(
      ...matches.map((match, index) =>
        element(
          "li",
          { id: `match-${index}`, role: "option", dir: "auto", onclick: () => this.#pick(match) },
          match.spelling,
          this.sheet.has(match) ? " (picked)" : "",
        ),
      ),
    );
    this.list.hidden = !matches.length;
    this.input.ariaExpanded = Boolean(matches.length);
    this.#activate(0);
  }

  #activate(index) {
    this.#active = index;
    [...this.list.children].forEach((option, at) => (option.ariaSelected = at === index));
    if (this.#matches.length) this.input.setAttribute("aria-activedescendant", `match-${index}`);
    else this.input.removeAttribute("aria-activedescendant");
    this.onPreview(this.#matches[index]);
  }

  #press(event) {
    if (event.isComposing || event.ctrlKey || event.metaKey) return;
    const count = this.#matches.length;
    const step = { ArrowDown: 1, ArrowUp: count - 1 }[event.key];
    if (step !== undefined && count) this.#activate((this.#active + step) % count);
    else if (event.key === "Enter" && count) this.#pick(this.#matches[this.#active]);
    else if (event.key === "Enter" && this.input.value) this.#explainNoMatch();
    else if (event.key === "Escape") this.#clear();
    else return;
    event.preventDefault();
  }

  #explainNoMatch() {
    const query = plain(this.input.value);
    const isInText = Boolean(query) && contains(plain(this.sheet.work.text), query);
    this.onNoMatch(this.input.value, isInText);
  }

  #pick(match) {
    this.sheet.toggle(match);
    this.#clear();
  }

  #clear() {
    this.input.value = "";
    this.#show([]);
  }
}
