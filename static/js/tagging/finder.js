// Picking by keyboard: a combobox over the text's words and phrases, and over own words.

import { element } from "./dom.js";
import { distinct, isFunctionWord } from "./sheet.js";

const MAX_MATCHES = 7;

/** Normalises text, so that "cafe" finds "Café" and "red tailed" finds "red-tailed". */
const plain = (text) =>
  text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ").trim();

// In these scripts no space marks where a word begins, so a query may begin anywhere.
const UNSPACED = /^[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}\p{sc=Tibt}]/u;

// A comma between digits is part of a number.
const SEPARATOR = /[;，、；،؛]|,(?!\d)|(?<!\d),/u;

const contains = (text, query) => ` ${text}`.includes(UNSPACED.test(query) ? query : ` ${query}`);

export class Finder {
  #matches = [];
  #active = 0;
  #isPasted = false;

  constructor(input, list, { onPreview, onNoMatch, findTerms }) {
    Object.assign(this, { input, list, onPreview, onNoMatch, findTerms });
    input.addEventListener("input", ({ inputType }) => {
      this.#isPasted = Boolean(input.value) && (this.#isPasted || /^insertFrom(Paste|Drop)/.test(inputType));
      this.#search();
    });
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

  /** Picks what has been typed, as it is written. Returns whether nothing is left in the field. */
  pickTyped() {
    const typed = this.input.value;
    const parts = this.#inText(typed) ? [typed] : typed.split(SEPARATOR).map((part) => part.trim());
    const refused = parts.filter((part) => plain(part) && !this.#pickAsWritten(part));
    this.input.value = refused.join(", ");
    this.#isPasted &&= refused.length > 0;
    this.#show([]);
    // A later part's success has cleared the message of the first that failed.
    if (refused.length) this.#pickAsWritten(refused[0]);
    return !refused.length;
  }

  #pickAsWritten(typed) {
    const candidate = this.#inText(typed) ?? (this.sheet.work.own_words && this.sheet.ownWords(typed, this.#isPasted));
    if (candidate) return this.sheet.has(candidate) || this.sheet.toggle(candidate);
    this.onNoMatch(typed, contains(plain(this.sheet.work.text), plain(typed)));
    return false;
  }

  #inText(typed) {
    const query = plain(typed);
    const runs = this.sheet.work.spans === "any" && !SEPARATOR.test(typed) ? this.#runsFor(query) : [];
    const same = [...this.entries, ...runs].filter((entry) => entry.plain === query);
    const fitting = same.filter((entry) => SEPARATOR.test(entry.spelling) === SEPARATOR.test(typed));
    return fitting.find((entry) => !isFunctionWord(entry)) ?? fitting[0];
  }

  #search() {
    const query = plain(this.input.value);
    // A list of tags has no one match, and Enter picks each of them.
    if (!query || SEPARATOR.test(this.input.value)) return this.#show([]);
    const found = this.entries.filter((entry) => !isFunctionWord(entry) && contains(entry.plain, query));
    if (this.sheet.work.spans === "any") found.push(...this.#runsFor(query));
    // The shortest match that starts with the query comes first, so a whole word picks itself.
    const isInside = (entry) => !entry.plain.startsWith(query);
    found.sort((a, b) => isInside(a) - isInside(b) || a.plain.length - b.plain.length);
    const matches = distinct(found).slice(0, MAX_MATCHES);
    if (this.sheet.work.own_words) this.#showWithOwnWords(matches, query);
    else this.#show(matches);
  }

  /** The shortest runs of two or more words that begin with the query. */
  *#runsFor(query) {
    const count = this.sheet.words.length;
    for (let first = 0; first < count; first++) {
      const start = this.entries[first].plain;
      if (!start || start === query || !query.startsWith(start)) continue;
      for (let last = first + 1, run; last < count && (run = this.sheet.run(first, last)); last++) {
        const entry = { ...run, plain: plain(run.spelling) };
        if (entry.plain.startsWith(query)) yield entry;
        if (entry.plain === query || !query.startsWith(entry.plain)) break;
      }
    }
  }

  async #showWithOwnWords(matches, query) {
    const typed = this.input.value;
    const isNew = (spelling) => matches.every((match) => plain(match.spelling) !== plain(spelling));
    const own = (spelling, note, isPasted) => ({ ...this.sheet.ownWords(spelling, isPasted), note });
    if (isNew(query) && !this.#inText(typed)) matches.push(own(typed, gettext("your own words"), this.#isPasted));
    this.#show(matches);
    const terms = (await this.findTerms(typed)).filter(isNew).map((term) => own(term, gettext("suggested")));
    // The terms go last, so that what Enter would pick does not change under a quick typist.
    if (terms.length && this.#matches === matches) this.#show([...matches, ...terms], this.#active);
  }

  #show(matches, active = 0) {
    this.#matches = matches;
    this.list.replaceChildren(
      ...matches.map((match, index) =>
        element(
          "li",
          { id: `match-${index}`, role: "option", dir: "auto", onclick: () => this.#pick(match) },
          match.spelling,
          this.sheet.has(match) ? ` (${gettext("picked")})` : match.note ? ` (${match.note})` : "",
        ),
      ),
    );
    this.list.hidden = !matches.length;
    this.input.ariaExpanded = Boolean(matches.length);
    this.#activate(active);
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
    else if (event.key === "Enter" && this.input.value) this.pickTyped();
    else if (event.key === "Escape") this.#clear();
    else return;
    event.preventDefault();
  }

  #pick(match) {
    this.sheet.toggle(match);
    this.#clear();
  }

  #clear() {
    this.input.value = "";
    this.#isPasted = false;
    this.#show([]);
  }
}
