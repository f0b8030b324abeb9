// The tagging page's loop: fetch a picture, let the annotator pick, send, fetch the next.

import { Api, withRetries } from "./api.js";
import { byId, element } from "./dom.js";
import { Finder } from "./finder.js";
import { Sheet } from "./sheet.js";
import { TextView } from "./text.js";
import { enableZoom } from "./zoom.js";

const NO_WORK = {
  paused: ["This campaign is paused", "This page goes on by itself when it opens again."],
  "held-by-others": [
    "Try again shortly",
    "Other people have the remaining pictures open. If one comes free, it shows here.",
  ],
  capped: ["That was your last one", "You have tagged as many as one person may. Thank you!"],
  finished: ["All done", "There are no more pictures for you. Thank you!"],
};

const workbench = byId("workbench");
const api = new Api(workbench.dataset);
let sheet, textView;

const finder = new Finder(byId("finder"), byId("matches"), {
  onPreview: (candidate) => textView.preview(candidate),
  onNoMatch: (query, isInText) =>
    showProblem(
      isInText
        ? `“${query}” is in the text, but is not on offer as one tag. Pick its words one by one.`
        : `“${query}” is not in the text.`,
    ),
});

const announce = (message) => (byId("announcer").textContent = message);

function showProblem(message) {
  Object.assign(byId("problem"), { textContent: message, hidden: !message });
}

async function fetchNext() {
  try {
    const { work, reason, retrySeconds } = await withRetries(
      () => api.next(),
      () => showInterlude("The server cannot be reached", "What you sent is saved. Trying again…"),
    );
    if (work) return showWork(work);
    if (workbench.dataset.completion) {
      if (!retrySeconds) return location.assign(workbench.dataset.completion);
      byId("finish").hidden = reason === "paused";
    }
    showInterlude(...NO_WORK[reason]);
    if (retrySeconds) setTimeout(fetchNext, 1000 * retrySeconds);
  } catch (refusal) {
    // A participant may have earned the code before they were shut out.
    if (workbench.dataset.completion) byId("finish").hidden = refusal.status !== 403;
    showInterlude("You cannot tag here now", refusal.message);
  }
}

function showInterlude(heading, explanation) {
  const interlude = byId("interlude");
  const [title, text] = interlude.children;
  const isNewMessage = interlude.hidden || title.textContent !== heading;
  title.textContent = heading;
  text.textContent = explanation;
  byId("done").textContent = "";
  workbench.hidden = true;
  interlude.hidden = false;
  if (isNewMessage) title.focus();
}

function showWork(work) {
  if (sheet) byId("instructions").open = false;
  sheet = new Sheet(work, workbench.dataset.user);
  sheet.addEventListener("change", ({ detail: candidate }) => {
    showPicks();
    const verb = sheet.has(candidate) ? "Picked" : "Dropped";
    announce(`${verb} ${candidate.spelling}. ${byId("counter").textContent}.`);
  });
  textView = new TextView(byId("text"), sheet);
  finder.use(sheet);
  // The source is cleared first, or the last picture would stay beside this text until the new
  // picture has loaded.
  byId("picture").removeAttribute("src");
  byId("picture").src = work.picture;
  byId("title").textContent = work.title || "Untitled";
  for (const id of ["title", "text", "chosen", "matches"]) byId(id).lang = work.language;
  byId("done").textContent = `· picture ${work.done + 1}${work.cap ? ` of ${work.cap}` : ""}`;
  byId("move-on").hidden = true;
  showPicks();
  byId("interlude").hidden = true;
  workbench.hidden = false;
  scrollTo(0, 0);
  // On a phone, focusing the field would cover the text with the keyboard.
  byId(matchMedia("(pointer: coarse)").matches ? "title" : "finder").focus({ preventScroll: true });
  announce(`Picture ${work.done + 1}: ${byId("title").textContent}`);
}

function showPicks() {
  const { picks, missing } = sheet;
  const hadFocus = byId("chosen").contains(document.activeElement);
  byId("chosen").replaceChildren(...picks.map(chip));
  byId("chosen").scrollTop = byId("chosen").scrollHeight;
  if (hadFocus) (byId("chosen").querySelector("button") ?? byId("submit")).focus();
  byId("counter").textContent = counterText(picks.length, sheet.work.min_tags);
  byId("counter").classList.toggle("enough", !missing);
  byId("submit").ariaDisabled = Boolean(missing);
  showProblem("");
  textView.paint();
}

// The minimum is left out once it is exceeded, because "7 of 5" would read as two too many.
function counterText(picked, minTags) {
  return picked > minTags ? `${picked} tags` : `${picked} of ${minTags} tags`;
}

function chip(pick) {
  const properties = { ariaLabel: `Drop ${pick.spelling}`, onclick: () => sheet.toggle(pick) };
  return element("li", {}, element("button", { type: "button", dir: "auto", ...properties }, pick.spelling));
}

/** Sends an answer. The draft is kept until the server accepts it, and a resend does no harm. */
async function send(request) {
  if (sheet.isFrozen) return;
  sheet.isFrozen = true;
  try {
    await withRetries(request, () =>
      showProblem("The server cannot be reached. Your tags are kept, and go as soon as it is back."),
    );
  } catch (refusal) {
    sheet.isFrozen = false;
    showProblem(refusal.message);
    byId("move-on").hidden = ![404, 409].includes(refusal.status);
    return;
  }
  sheet.discardDraft();
  await fetchNext();
}

function submit() {
  if (sheet.missing) showProblem(`Pick ${sheet.missing} more, or skip this picture.`);
  else send(() => api.submit(sheet.work.assignment, sheet.picks));
}

byId("submit").addEventListener("click", ({ detail: clicks }) => {
  // The second half of a double click would land on the next picture.
  if (clicks < 2) submit();
});
byId("move-on").addEventListener("click", fetchNext);
byId("pass").addEventListener("click", () => {
  byId("skip").querySelector("form").reset();
  byId("skip").showModal();
});
byId("skip").addEventListener("submit", (event) => {
  if (event.submitter.value === "stay") return;
  event.preventDefault();
  const choice = event.target.querySelector(":checked");
  const reason = `${choice.value} ${byId("note").value}`;
  byId("skip").close();
  send(() => api.skip(sheet.work.assignment, reason, "flag" in choice.dataset));
});
byId("picture").addEventListener("error", () =>
  showProblem("The picture did not load. Reload the page, or skip it and flag it as broken."),
);
document.addEventListener("keydown", (event) => {
  if (workbench.hidden || document.querySelector("dialog[open]") || event.repeat) return;
  const isCommand = event.ctrlKey || event.metaKey;
  if (isCommand && event.key === "Enter") {
    event.preventDefault();
    submit();
  } else if (!isCommand && /^[\p{L}\p{N}]$/u.test(event.key)) {
    byId("finder").focus({ preventScroll: true });
  }
});

enableZoom(byId("zoom-in"), byId("zoom"), byId("magnify"));
fetchNext();
