// The list of one picture's tags, with undo and redo. Unsaved edits also outlast a reload.
import { byId } from "../tagging/dom.js";

const boxOf = (row) => row.querySelector("input");
const isSame = (one, other) => one.toLowerCase() === other.toLowerCase();

export class Choices {
  /** Each state lists the tags in order, each with whether it is kept. */
  #states;
  #place = 0;
  #rows;

  constructor(list, draftName, onChange) {
    Object.assign(this, { list, draftName, onChange });
    this.#rows = new Map(this.rows.map((row) => [boxOf(row).value, row]));
    this.#states = [this.#current()];
    const draft = JSON.parse(sessionStorage.getItem(draftName));
    if (draft) this.#change(draft);
    list.addEventListener("change", () => this.#change(this.#current()));
  }

  get rows() {
    return [...this.list.children];
  }

  get canUndo() {
    return this.#place > 0;
  }

  get canRedo() {
    return this.#place < this.#states.length - 1;
  }

  step(by) {
    this.#place += by;
    this.#show();
  }

  add(text) {
    const tags = this.#current();
    const known = tags.find(([tag]) => isSame(tag, text));
    if (known) known[1] = true;
    this.#change(known ? tags : [...tags, [text, true]]);
  }

  replace(old, text) {
    const others = this.#current().filter(([tag]) => tag === old || !isSame(tag, text));
    this.#change(others.map(([tag, isKept]) => (tag === old ? [text, true] : [tag, isKept])));
  }

  move(row, by) {
    const [tags, from] = [this.#current(), this.rows.indexOf(row)];
    if (from < 0 || !tags[from + by]) return;
    tags.splice(from + by, 0, ...tags.splice(from, 1));
    this.#change(tags);
    boxOf(row).focus();
  }

  forgetDraft() {
    sessionStorage.removeItem(this.draftName);
  }

  #current() {
    return this.rows.map(boxOf).map((box) => [box.value, box.checked]);
  }

  #change(tags) {
    if (JSON.stringify(tags) === JSON.stringify(this.#states[this.#place])) return;
    this.#states.splice(++this.#place, Infinity, tags);
    this.#show();
  }

  #show() {
    const tags = this.#states[this.#place];
    const rows = tags.map(([text]) => this.#rowFor(text));
    // Putting the same rows back would take the focus away from one of them.
    if (rows.length !== this.rows.length || this.rows.some((row, place) => row !== rows[place])) {
      this.list.replaceChildren(...rows);
    }
    rows.forEach((row, place) => (boxOf(row).checked = tags[place][1]));
    if (this.canUndo) sessionStorage.setItem(this.draftName, JSON.stringify(tags));
    else this.forgetDraft();
    queueMicrotask(this.onChange);
  }

  #rowFor(text) {
    if (!this.#rows.has(text)) {
      const row = byId("choice").content.firstElementChild.cloneNode(true);
      row.querySelector("b").textContent = boxOf(row).value = text;
      this.#rows.set(text, row);
    }
    return this.#rows.get(text);
  }
}
