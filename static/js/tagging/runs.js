// Picking any run of words: by dragging across it, or by pressing a button and then its two ends.

const PROMPTS = {
  off: gettext("Pick a run of words"),
  first: gettext("Press its first word…"),
  last: gettext("Press its last word…"),
};

export class RunPicker {
  /** The index of the word at which the run begins. */
  #anchor;
  #hasDragged = false;

  constructor(container, button) {
    this.button = button;
    button.addEventListener("click", () => this.#setState(this.#isOn ? "off" : "first"));
    container.addEventListener("pointerdown", (event) => this.#press(event));
    container.addEventListener("pointermove", (event) => this.#move(event));
    container.addEventListener("click", (event) => this.#click(event), { capture: true });
    document.addEventListener("pointerup", (event) => this.#release(event));
    // The browser cancels a touch that turns out to be a scroll.
    document.addEventListener("pointercancel", () => this.#isOn || this.#setState("off"));
  }

  use(sheet, view) {
    Object.assign(this, { sheet, view });
    this.button.hidden = sheet.work.spans !== "any";
    this.#setState("off");
  }

  get #isOn() {
    return this.button.ariaPressed === "true";
  }

  #setState(state, anchor) {
    this.#anchor = anchor;
    Object.assign(this.button, { ariaPressed: state !== "off", textContent: PROMPTS[state] });
    this.view?.preview(this.sheet.words[anchor]);
  }

  /** A finger's events all go to the element that it touched first, so the place is looked up. */
  #wordAt({ clientX, clientY }) {
    const index = this.view.words.indexOf(document.elementFromPoint(clientX, clientY));
    return index < 0 ? undefined : index;
  }

  #press(event) {
    this.#hasDragged = false;
    if (this.button.hidden || this.#isOn || event.button) return;
    this.#anchor = this.end = this.#wordAt(event);
  }

  #move(event) {
    if (this.#anchor === undefined) return;
    // Between two words, the run still ends at the word that was last under the pointer.
    this.end = this.#wordAt(event) ?? this.end;
    this.view.preview(this.sheet.run(Math.min(this.#anchor, this.end), Math.max(this.#anchor, this.end)));
  }

  #release(event) {
    if (this.#isOn || this.#anchor === undefined) return;
    const end = this.#wordAt(event) ?? this.end;
    this.#hasDragged = end !== this.#anchor;
    if (this.#hasDragged) this.#pickTo(end);
    this.#anchor = undefined;
  }

  #click(event) {
    const word = this.view.words.indexOf(event.target);
    if (this.#hasDragged && event.detail) event.stopPropagation();
    if (!this.#isOn) return;
    event.stopPropagation();
    if (word < 0) return;
    if (this.#anchor !== undefined) return this.#pickTo(word);
    this.end = word;
    this.#setState("last", word);
  }

  #pickTo(end) {
    this.sheet.pickRun(this.#anchor, end);
    this.#setState("off");
  }
}
