// The state of one assignment: its candidates, its picks, and the draft that survives a reload.

export class Sheet extends EventTarget {
  /** Each group's pick, in the order of picking. A group is all spans that are the same tag. */
  #picks = new Map();

  constructor(work, user) {
    super();
    this.work = work;
    // The server counts code points. JavaScript's own indices would count an emoji twice.
    this.characters = Array.from(work.text);
    const withSpelling = (span) => ({ ...span, spelling: this.slice(span.start, span.end) });
    this.words = work.words.map(withSpelling);
    this.phrases = work.phrases.map(withSpelling);
    this.candidates = [...this.words, ...this.phrases];
    // The picture tells drafts apart even if the installation is replaced and ids start again.
    this.draftName = `draft:${user}:${work.assignment}:${work.picture}`;
    this.#restoreDraft();
  }

  slice(start, end) {
    return this.characters.slice(start, end).join("");
  }

  get picks() {
    return [...this.#picks.values()];
  }

  get missing() {
    return Math.max(0, this.work.min_tags - this.#picks.size);
  }

  has(candidate) {
    return this.#picks.has(candidate.group);
  }

  toggle(candidate) {
    if (this.isFrozen) return;
    if (!this.#picks.delete(candidate.group)) this.#picks.set(candidate.group, candidate);
    this.dispatchEvent(new CustomEvent("change", { detail: candidate }));
    localStorage.setItem(this.draftName, JSON.stringify(this.picks.map((p) => [p.start, p.end])));
  }

  discardDraft() {
    localStorage.removeItem(this.draftName);
  }

  #restoreDraft() {
    for (const [start, end] of JSON.parse(localStorage.getItem(this.draftName)) ?? []) {
      const candidate = this.candidates.find((span) => span.start === start && span.end === end);
      if (candidate) this.#picks.set(candidate.group, candidate);
    }
  }
}

/** The first candidate of each group. */
export function distinct(candidates) {
  const seen = new Set();
  return candidates.filter(({ group }) => {
    if (seen.has(group)) return false;
    seen.add(group);
    return true;
  });
}
