// The text with its words to click, and under each paragraph a button for each of its phrases.
// Words are plain spans, so that a screen reader reads prose. Keyboard users pick with finder.js.

import { element } from "./dom.js";
import { distinct } from "./sheet.js";

export class TextView {
  /** For each group, the word elements of all its occurrences. */
  #occurrences = new Map();
  #buttons = [];
  /** The element of each of the sheet's words. */
  words = [];

  constructor(container, sheet) {
    this.container = container;
    this.sheet = sheet;
    container.replaceChildren();
    container.classList.toggle("takes-runs", sheet.work.spans === "any");
    for (const paragraph of paragraphs(sheet)) this.#addParagraph(paragraph);
    this.paint();
  }

  paint() {
    this.#mark("picked", this.sheet.picks);
    for (const [button, phrase] of this.#buttons) button.ariaPressed = this.sheet.has(phrase);
  }

  preview(candidate) {
    this.#mark("previewed", candidate ? [candidate] : []);
  }

  #mark(name, candidates) {
    for (const word of this.container.querySelectorAll(`.${name}`)) word.classList.remove(name);
    for (const candidate of candidates) {
      const words = this.#occurrences.get(candidate.group) ?? this.#wordsOf(candidate);
      for (const word of words) word.classList.add(name);
    }
  }

  #wordsOf(span) {
    return Array.from(this.sheet.indexesIn(span), (index) => this.words[index]);
  }

  #addParagraph({ start, end, words, phrases }) {
    const paragraph = element("p", { dir: "auto" });
    let written = start;
    for (const word of words) {
      const span = this.#control(element("span", { className: "word" }, word.spelling), word);
      paragraph.append(this.sheet.slice(written, word.start), span);
      written = word.end;
      this.words.push(span);
      this.#addOccurrence(word, span);
    }
    paragraph.append(this.sheet.slice(written, end));
    this.container.append(paragraph);

    for (const phrase of phrases) {
      for (const word of this.#wordsOf(phrase).filter(Boolean)) {
        word.classList.add("in-phrase");
        this.#addOccurrence(phrase, word);
      }
    }
    if (phrases.length) this.#addPhrases(distinct(phrases));
  }

  #addPhrases(phrases) {
    const row = element("div", { className: "phrases", dir: "auto", role: "group", ariaLabel: "Phrases" });
    for (const phrase of phrases) {
      const button = this.#control(element("button", { type: "button" }, phrase.spelling), phrase);
      this.#buttons.push([button, phrase]);
      row.append(button);
    }
    this.container.append(row);
  }

  #addOccurrence({ group }, span) {
    if (!this.#occurrences.has(group)) this.#occurrences.set(group, []);
    this.#occurrences.get(group).push(span);
  }

  #control(target, candidate) {
    return Object.assign(target, {
      // The second half of a double click would drop the word again.
      onclick: ({ detail: clicks }) => clicks < 2 && this.sheet.toggle(candidate),
      // Only a mouse previews, because a tap would leave its preview behind.
      onpointerenter: (event) => event.pointerType === "mouse" && this.preview(candidate),
      onpointerleave: () => this.preview(null),
    });
  }
}

/** The text's lines that are not blank, each with the words and phrases on it. */
function* paragraphs(sheet) {
  const [takeWords, takePhrases] = [taker(sheet.words), taker(sheet.phrases)];
  for (let start = 0, end; start < sheet.characters.length; start = end + 1) {
    end = sheet.characters.indexOf("\n", start);
    if (end < 0) end = sheet.characters.length;
    if (sheet.slice(start, end).trim()) {
      yield { start, end, words: takeWords(end), phrases: takePhrases(end) };
    }
  }
}

/** Returns a function that gives the next of the sorted spans, up to the offset passed to it. */
function taker(spans) {
  let next = 0;
  return (end) => {
    const first = next;
    while (spans[next]?.start < end) next++;
    return spans.slice(first, next);
  };
}
