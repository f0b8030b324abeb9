// The API calls of the tagging page.

const TIMEOUT_MS = 20_000;
const FIRST_PAUSE_MS = 1000;
const MAX_PAUSE_MS = 10_000;

/** The server refused the request, and the message says why. Any other error is worth a retry. */
export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export class Api {
  constructor({ api, campaign, csrf, submit, terms }) {
    Object.assign(this, { root: api, campaign, csrf, submitAddress: submit, termsAddress: terms });
  }

  /** Returns `{ work }`, or `{ reason, retrySeconds }` when there is no work. */
  async next() {
    const response = await this.#post(`${this.root}campaigns/${encodeURIComponent(this.campaign)}/next`);
    if (response.status !== 204) return { work: await response.json() };
    return {
      reason: response.headers.get("Picturable-Reason"),
      retrySeconds: Number(response.headers.get("Retry-After")),
    };
  }

  submit(assignment, picks, nothingMoreFits, seconds) {
    const tags = picks.map(({ start, end, spelling, mark }) =>
      start === undefined ? { text: spelling, mark } : { start, end, mark },
    );
    const address = this.submitAddress ?? `${this.root}assignments/${assignment}/submit`;
    const pasted = picks.some((pick) => pick.isPasted);
    return this.#post(address, { tags, nothing_more_fits: nothingMoreFits, seconds, pasted });
  }

  skip(assignment, reason, flag) {
    return this.#post(`${this.root}assignments/${assignment}/skip`, { reason, flag });
  }

  /** The vocabulary's terms that match. They are only a help, so a failure gives none. */
  async terms(typed, language) {
    if (!this.termsAddress) return [];
    const query = new URLSearchParams({ typed, language });
    const response = await fetch(`${this.termsAddress}?${query}`).catch(() => null);
    return response?.ok ? (await response.json()).terms : [];
  }

  async #post(address, body = {}) {
    const response = await fetch(address, {
      method: "POST",
      headers: {
        "Accept-Language": document.documentElement.lang,
        "Content-Type": "application/json",
        "X-CSRFToken": this.csrf,
      },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (response.ok) return response;
    if (response.status >= 500) throw new Error(response.statusText);
    const { detail } = await response.json();
    const isSignedOut = response.status === 401 || detail.includes("CSRF");
    const advice = gettext("You have been signed out. Reload the page; your tags are kept.");
    throw new Refusal(response.status, isSignedOut ? advice : detail);
  }
}

/** Calls `attempt` until the server answers, with longer and longer pauses. */
export async function withRetries(attempt, onOutage) {
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(2 * pause, MAX_PAUSE_MS)) {
    try {
      return await attempt();
    } catch (error) {
      if (error instanceof Refusal) throw error;
      onOutage();
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  }
}
