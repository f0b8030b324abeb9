// The tagging page's loop: fetch a picture, let the annotator pick, send, fetch the next.

import { millisecondsSpent } from "../clock.js";
import { Api, withRetries } from "./api.js";
import { byId, fill } from "./dom.js";
import { Finder } from "./finder.js";
import { RunPicker } from "./runs.js";
import { Sheet } from "./sheet.js";
import { TextView } from "./text.js";
import { showChosen, showParts } from "./tray.js";
import { enableZoom } from "./zoom.js";

const NO_WORK = {
  paused: [gettext("This campaign is paused"), gettext("This page goes on by itself when it opens again.")],
  "held-by-others": [
    gettext("Try again shortly"),
    gettext("Other people have the remaining pictures open. If one comes free, it shows here."),
  ],
  capped: [gettext("That was your last one"), gettext("You have tagged as many as one person may. Thank you!")],
  finished: [gettext("All done"), gettext("There are no more pictures for you. Thank you!")],
};

const workbench = byId("workbench");
const api = new Api(workbench.dataset);
// A practice picture, or a picture of a preview, comes with the page and leads to another page.
const ownWork = byId("work") && JSON.parse(byId("work").textContent);
const runPicker = new RunPicker(byId("text"), byId("choose-run"));
const nothingMoreFits = byId("fewer").control;
let sheet, textView;

const finder = new Finder(byId("finder"), byId("matches"), {
  onPreview: (candidate) => textView.preview(candidate),
  findTerms: (typed) => api.terms(typed, sheet.work.language),
  onNoMatch(tag, isInText) {
    const message = isInText
      ? gettext("“%(tag)s” is in the text, but is not on offer as one tag.")
      : gettext("“%(tag)s” is not in the text.");
    showProblem(fill(message, { tag }));
  },
});

const announce = (message) => (byId("announcer").textContent = message);

function showProblem(message) {
  Object.assign(byId("problem"), { textContent: message, hidden: !message });
}

async function fetchNext() {
  try {
    const { work, reason, retrySeconds } = await withRetries(
      () => api.next(),
      () => showInterlude(gettext("The server cannot be reached"), gettext("What you sent is saved. Trying again…")),
    );
    if (work) return showWork(work);
    if (workbench.dataset.questions && !retrySeconds) return location.assign(workbench.dataset.questions);
    if (workbench.dataset.completion) {
      if (!retrySeconds) return location.assign(workbench.dataset.completion);
      byId("finish").hidden = false;
    }
    showInterlude(...NO_WORK[reason]);
    if (retrySeconds) setTimeout(fetchNext, 1000 * retrySeconds);
  } catch (refusal) {
    // A step may have come due meanwhile, such as a new consent form, and the page leads there.
    if (refusal.status === 403 && sheet) return location.reload();
    // A participant may have earned the code before they were shut out.
    if (workbench.dataset.completion) byId("finish").hidden = refusal.status !== 403;
    showInterlude(gettext("You cannot tag here now"), refusal.message);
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
  // On a phone, open instructions would push the text off the screen, so they are only stressed.
  const instructions = byId("instructions");
  if (sheet) delete instructions.dataset.unread;
  instructions.open = "unread" in instructions.dataset && matchMedia("(width >= 48rem)").matches;
  sheet = new Sheet(work, workbench.dataset.user);
  sheet.addEventListener("change", ({ detail: candidate }) => {
    showPicks(candidate);
    const change = sheet.has(candidate) ? gettext("Picked %(tag)s.") : gettext("Dropped %(tag)s.");
    announce(`${fill(change, { tag: candidate.spelling })} ${byId("counter").textContent}.`);
  });
  sheet.addEventListener("refusal", ({ detail: reason }) => showProblem(reason));
  textView = new TextView(byId("text"), sheet);
  runPicker.use(sheet, textView);
  nothingMoreFits.checked = false;
  finder.use(sheet);
  // The source is cleared first, or the last picture would stay beside this text until the new
  // picture has loaded.
  byId("picture").removeAttribute("src");
  byId("picture").src = work.picture;
  byId("title").textContent = work.title || gettext("Untitled");
  for (const id of ["title", "text", "matches"]) byId(id).lang = work.language;
  byId("done").textContent = `· ${placeOf(work)}`;
  byId("move-on").hidden = true;
  showPicks();
  byId("interlude").hidden = true;
  workbench.hidden = false;
  scrollTo(0, 0);
  // On a phone, focusing the field would cover the text with the keyboard.
  byId(matchMedia("(pointer: coarse)").matches ? "title" : "finder").focus({ preventScroll: true });
  announce(`${placeOf(work)}: ${byId("title").textContent}`);
}

function placeOf({ done, cap }) {
  const ofSeveral = "practice" in workbench.dataset
    ? gettext("practice %(number)s of %(cap)s")
    : gettext("picture %(number)s of %(cap)s");
  return fill(cap ? ofSeveral : gettext("picture %(number)s"), { number: done + 1, cap });
}

function showPicks(changed) {
  const { picks, missing } = sheet;
  showChosen(byId("chosen"), sheet, byId("submit"));
  showParts(byId("parts"), sheet, changed);
  byId("counter").textContent = counterText(picks.length, sheet.work.min_tags);
  byId("counter").classList.toggle("enough", !missing);
  byId("fewer").hidden = !sheet.work.allows_fewer;
  showProblem("");
  textView.paint();
}

// The minimum is left out once it is exceeded, because "7 of 5" would read as two too many.
function counterText(count, fewest) {
  return fill(count > fewest ? gettext("%(count)s tags") : gettext("%(count)s of %(fewest)s tags"), { count, fewest });
}

/** Sends an answer. The draft is kept until the server accepts it, and a resend does no harm. */
async function send(request) {
  if (sheet.isFrozen) return;
  sheet.isFrozen = true;
  try {
    await withRetries(request, () =>
      showProblem(gettext("The server cannot be reached. Your tags are kept, and go as soon as it is back.")),
    );
  } catch (refusal) {
    sheet.isFrozen = false;
    showProblem(refusal.message);
    byId("move-on").hidden = ![404, 409].includes(refusal.status);
    return;
  }
  sheet.discardDraft();
  await goOn();
}

function goOn() {
  if (!ownWork) return fetchNext();
  const address = new URL(workbench.dataset.next, location);
  // A preview stores nothing, so its feedback is told the tags.
  if ("preview" in workbench.dataset) {
    for (const { spelling } of sheet.picks) address.searchParams.append("tag", spelling);
  }
  location.assign(address);
}

function submit() {
  if (sheet.isFrozen || !finder.pickTyped()) return;
  if (sheet.missing && !nothingMoreFits.checked) return showProblem(fill(whatIsMissing(), { count: sheet.missing }));
  // The clock is read once, so that the wait for a server that is down is not counted.
  const seconds = millisecondsSpent() / 1000;
  send(() => api.submit(sheet.work.assignment, sheet.picks, nothingMoreFits.checked, seconds));
}

function whatIsMissing() {
  if (sheet.work.allows_fewer) return gettext("Pick %(count)s more, or tick “Nothing more fits”.");
  return byId("pass").hidden ? gettext("Pick %(count)s more.") : gettext("Pick %(count)s more, or skip this picture.");
}

byId("submit").addEventListener("click", ({ detail: clicks }) => {
  // The second half of a double click would land on the next picture.
  if (clicks < 2) submit();
});
nothingMoreFits.addEventListener("change", () => showPicks());
addEventListener("pagehide", () => sheet?.saveDraft());
byId("move-on").addEventListener("click", () => (ownWork ? location.reload() : fetchNext()));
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
  if (ownWork) goOn();
  else send(() => api.skip(sheet.work.assignment, reason, "flag" in choice.dataset));
});
byId("picture").addEventListener("error", () =>
  showProblem(gettext("The picture did not load. Reload the page, or skip it and flag it as broken.")),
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
if (ownWork) showWork(ownWork);
else fetchNext();
