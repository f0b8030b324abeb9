// The state of one assignment: its candidates, its picks, and the draft that survives a reload.

const MAX_TAG_LENGTH = 200;

export class Sheet extends EventTarget {
  /** Each group's pick, in the order of picking. A group is all spans that are the same tag. */
  #picks = new Map();
  /** The group of each phrase on offer, by the groups of its words. */
  #phraseGroups;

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
    const picked = this.#picks.get(candidate.group);
    // Someone who picks "trains" after "train" means to add a tag, and not to lose one.
    if (picked && picked.spelling.toLowerCase() !== candidate.spelling.toLowerCase()) {
      return this.#refuse(`“${candidate.spelling}” counts as “${picked.spelling}”, which you have picked.`);
    }
    if (!this.#picks.delete(candidate.group)) this.#picks.set(candidate.group, { ...candidate });
    this.#saveDraft();
    this.dispatchEvent(new CustomEvent("change", { detail: candidate }));
  }

  /** Picks the run between two words, which are given by their indexes in either order. */
  pickRun(one, other) {
    const run = this.run(Math.min(one, other), Math.max(one, other));
    if (!run) this.#refuse(`A tag stays in one paragraph, and has at most ${MAX_TAG_LENGTH} characters.`);
    else if (this.has(run)) this.#refuse(`You have picked “${run.spelling}” already.`);
    else this.toggle(run);
  }

  /** The candidate for the words from `first` to `last`, unless they cannot be one tag. */
  run(first, last) {
    if (first === last) return this.words[first];
    const [{ start }, { end }] = [this.words[first], this.words[last]];
    if (end - start > MAX_TAG_LENGTH) return undefined;
    const spelling = this.slice(start, end);
    if (spelling.includes("\n")) return undefined;
    this.#phraseGroups ??= new Map(this.phrases.map((phrase) => [this.#wordGroups(phrase), phrase.group]));
    const groups = this.#wordGroups({ start, end });
    return { start, end, spelling, group: this.#phraseGroups.get(groups) ?? groups };
  }

  ownWords(typed) {
    const spelling = typed.trim().replace(/\s+/g, " ");
    return { spelling, group: `own ${spelling.toLowerCase()}` };
  }

  mark(pick, mark) {
    pick.mark = mark;
    this.#saveDraft();
  }

  /** The indexes of the words that a span covers. */
  *indexesIn({ start, end }) {
    this.wordAt ??= new Map(this.words.map((word, index) => [word.start, index]));
    for (let index = this.wordAt.get(start); this.words[index]?.end <= end; index++) yield index;
  }

  #wordGroups(span) {
    return Array.from(this.indexesIn(span), (index) => this.words[index].group).join(" ");
  }

  #refuse(reason) {
    this.dispatchEvent(new CustomEvent("refusal", { detail: reason }));
  }

  #saveDraft() {
    const draft = this.picks.map(({ start, end, mark, spelling }) => [start, end, mark, spelling]);
    localStorage.setItem(this.draftName, JSON.stringify(draft));
  }

  discardDraft() {
    localStorage.removeItem(this.draftName);
  }

  #restoreDraft() {
    for (const [start, end, mark, spelling] of JSON.parse(localStorage.getItem(this.draftName)) ?? []) {
      const candidate = start === null ? this.work.own_words && this.ownWords(spelling) : this.#at(start, end);
      if (candidate) this.#picks.set(candidate.group, { ...candidate, mark: mark ?? undefined });
    }
  }

  #at(start, end) {
    const offered = this.candidates.find((span) => span.start === start && span.end === end);
    const indexes = [...this.indexesIn({ start, end })];
    return offered ?? (this.work.spans === "any" && indexes.length && this.run(indexes[0], indexes.at(-1)));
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
