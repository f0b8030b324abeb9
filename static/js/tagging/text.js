// The text, with its words and underlined phrases to click. Both are plain spans, so that a screen
// reader reads prose. Keyboard users pick with finder.js.

import { element } from "./dom.js";

export class TextView {
  /** For each group, the word elements of all its occurrences. */
  #occurrences = new Map();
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
    const underlined = longestOf(phrases);
    let [written, parent, phrase] = [start, paragraph, undefined];
    for (const word of words) {
      if (word.start >= phrase?.end) [parent, phrase] = [paragraph, undefined];
      parent.append(this.sheet.slice(written, word.start));
      if (!phrase && (phrase = underlined.get(word.start))) {
        parent = paragraph.appendChild(this.#control(element("span", { className: "phrase" }), phrase));
      }
      const span = this.#control(element("span", { className: "word" }, word.spelling), word, phrase);
      this.words.push(parent.appendChild(span));
      this.#addOccurrence(word, span);
      written = word.end;
    }
    paragraph.append(this.sheet.slice(written, end));
    this.container.append(paragraph);
    for (const offered of phrases) {
      for (const word of this.#wordsOf(offered).filter(Boolean)) this.#addOccurrence(offered, word);
    }
  }

  #addOccurrence({ group }, span) {
    if (!this.#occurrences.has(group)) this.#occurrences.set(group, []);
    this.#occurrences.get(group).push(span);
  }

  /** A word stands for its phrase, unless Shift is held, or the word alone has been picked. */
  #control(target, candidate, phrase) {
    const { sheet } = this;
    const isAlone = (event) => !phrase || event.shiftKey || (sheet.has(candidate) && !sheet.has(phrase));
    const meant = (event) => (isAlone(event) ? candidate : phrase);
    return Object.assign(target, {
      // The second half of a double click would drop the word again.
      onclick: (event) => event.target === target && event.detail < 2 && sheet.toggle(meant(event)),
      // Only a mouse previews, because a tap would leave its preview behind.
      onpointerenter: (event) => event.pointerType === "mouse" && this.preview(meant(event)),
      onpointerleave: () => this.preview(null),
    });
  }
}

/** Of phrases that overlap, the longest is underlined. Returns these by their starts. */
function longestOf(phrases) {
  const chosen = [];
  for (const phrase of [...phrases].sort((a, b) => b.end - b.start - (a.end - a.start))) {
    if (chosen.every(({ start, end }) => end <= phrase.start || phrase.end <= start)) chosen.push(phrase);
  }
  return new Map(chosen.map((phrase) => [phrase.start, phrase]));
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
