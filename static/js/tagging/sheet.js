// The state of one assignment: its candidates, its picks, and the draft that survives a reload.

import { millisecondsSpent, startClock } from "../clock.js";
import { fill } from "./dom.js";

const MAX_TAG_LENGTH = 200;

/** A function word, such as "with", is a tag only as a part of a phrase. */
export const isFunctionWord = ({ group }) => group < 0;

export class Sheet extends EventTarget {
  /** Each group's pick, in the order of picking. A group is all spans that are the same tag. */
  #picks = new Map();
  /** The group of each phrase on offer, by the groups of its words. */
  #phraseGroups;
  #isSent = false;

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

  /** Picks or drops the candidate. Returns whether it could. */
  toggle(candidate) {
    if (this.isFrozen) return false;
    const [picked, tag] = [this.#picks.get(candidate.group), candidate.spelling];
    if (!picked && isFunctionWord(candidate)) {
      return this.#refuse(fill(gettext("“%(tag)s” is not a tag by itself."), { tag }));
    }
    // Someone who picks "trains" after "train" means to add a tag, and not to lose one.
    if (picked && picked.spelling.toLowerCase() !== tag.toLowerCase()) {
      const message = gettext("“%(tag)s” counts as “%(picked)s”, which you have picked.");
      return this.#refuse(fill(message, { tag, picked: picked.spelling }));
    }
    if (!this.#picks.delete(candidate.group)) this.#picks.set(candidate.group, this.#asPick(candidate));
    return this.#changed(candidate);
  }

  /** Puts a candidate in the place of a pick, with the same rank and mark. */
  replace(old, candidate) {
    if (this.isFrozen) return;
    const picks = this.picks.map((pick) => (pick.group === old.group ? { ...candidate, mark: pick.mark } : pick));
    this.#picks = new Map(picks.map((pick) => [pick.group, pick]));
    this.#changed(candidate);
  }

  /** The other candidates that share a word with a phrase: its words first, and then phrases. */
  alternativesTo(phrase) {
    const overlaps = ({ start, end }) => start < phrase.end && phrase.start < end;
    const isFree = (candidate) => !isFunctionWord(candidate) && !this.has(candidate);
    return distinct(this.candidates.filter((candidate) => overlaps(candidate) && isFree(candidate)));
  }

  /** Most tags name what a picture shows, so only the others cost a press. */
  #asPick(candidate, mark = "shows") {
    return { ...candidate, mark: this.work.asks_marks ? mark : undefined };
  }

  #changed(candidate) {
    this.saveDraft();
    this.dispatchEvent(new CustomEvent("change", { detail: candidate }));
    return true;
  }

  /** Picks the run between two words, which are given by their indexes in either order. */
  pickRun(one, other) {
    const run = this.run(Math.min(one, other), Math.max(one, other));
    const limits = gettext("A tag stays in one paragraph, and has at most %(count)s characters.");
    if (!run) this.#refuse(fill(limits, { count: MAX_TAG_LENGTH }));
    else if (this.has(run)) this.#refuse(fill(gettext("You have picked “%(tag)s” already."), { tag: run.spelling }));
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

  ownWords(typed, isPasted = false) {
    const spelling = typed.trim().replace(/\s+/g, " ");
    return { spelling, isPasted, group: `own ${spelling.toLowerCase()}` };
  }

  mark(pick, mark) {
    pick.mark = mark;
    this.saveDraft();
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
    return false;
  }

  saveDraft() {
    if (this.#isSent) return;
    const draft = this.picks.map(({ start, end, mark, spelling, isPasted }) => [start, end, mark, spelling, isPasted]);
    localStorage.setItem(this.draftName, JSON.stringify(draft));
    localStorage.setItem(`${this.draftName}:time`, millisecondsSpent());
  }

  discardDraft() {
    this.#isSent = true;
    localStorage.removeItem(this.draftName);
    localStorage.removeItem(`${this.draftName}:time`);
  }

  #restoreDraft() {
    startClock(Number(localStorage.getItem(`${this.draftName}:time`)));
    for (const [start, end, mark, spelling, isPasted] of JSON.parse(localStorage.getItem(this.draftName)) ?? []) {
      const candidate = start === null ? this.work.own_words && this.ownWords(spelling, isPasted) : this.#at(start, end);
      if (candidate) this.#picks.set(candidate.group, this.#asPick(candidate, mark ?? undefined));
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
