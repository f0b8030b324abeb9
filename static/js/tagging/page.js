// The tagging page's loop: fetch a picture, let the annotator pick, send, fetch the next.

import { Api, withRetries } from "./api.js";
import { byId } from "./dom.js";
import { Finder } from "./finder.js";
import { RunPicker } from "./runs.js";
import { Sheet } from "./sheet.js";
import { TextView } from "./text.js";
import { firstUnmarked, showChosen } from "./tray.js";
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
// A practice picture, or a picture of a preview, comes with the page and leads to another page.
const ownWork = byId("work") && JSON.parse(byId("work").textContent);
const runPicker = new RunPicker(byId("text"), byId("choose-run"));
const nothingMoreFits = byId("fewer").control;
let sheet, textView;

const finder = new Finder(byId("finder"), byId("matches"), {
  onPreview: (candidate) => textView.preview(candidate),
  findTerms: (typed) => api.terms(typed, sheet.work.language),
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
    if (workbench.dataset.questions && !retrySeconds) return location.assign(workbench.dataset.questions);
    if (workbench.dataset.completion) {
      if (!retrySeconds) return location.assign(workbench.dataset.completion);
      byId("finish").hidden = reason === "paused";
    }
    showInterlude(...NO_WORK[reason]);
    if (retrySeconds) setTimeout(fetchNext, 1000 * retrySeconds);
  } catch (refusal) {
    // A step may have come due meanwhile, such as a new consent form, and the page leads there.
    if (refusal.status === 403 && sheet) return location.reload();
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
  sheet.addEventListener("refusal", ({ detail: reason }) => showProblem(reason));
  textView = new TextView(byId("text"), sheet);
  runPicker.use(sheet, textView);
  nothingMoreFits.checked = false;
  finder.use(sheet);
  // The source is cleared first, or the last picture would stay beside this text until the new
  // picture has loaded.
  byId("picture").removeAttribute("src");
  byId("picture").src = work.picture;
  byId("title").textContent = work.title || "Untitled";
  for (const id of ["title", "text", "chosen", "matches"]) byId(id).lang = work.language;
  const kind = "practice" in workbench.dataset ? "practice" : "picture";
  byId("done").textContent = `· ${kind} ${work.done + 1}${work.cap ? ` of ${work.cap}` : ""}`;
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
  showChosen(byId("chosen"), sheet, byId("submit"));
  byId("counter").textContent = counterText(picks.length, sheet.work.min_tags);
  byId("counter").classList.toggle("enough", !missing);
  byId("fewer").hidden = !sheet.work.allows_fewer;
  byId("submit").ariaDisabled = Boolean(missing) && !nothingMoreFits.checked;
  showProblem("");
  textView.paint();
}

// The minimum is left out once it is exceeded, because "7 of 5" would read as two too many.
function counterText(picked, minTags) {
  return picked > minTags ? `${picked} tags` : `${picked} of ${minTags} tags`;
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
  const unmarked = firstUnmarked(byId("chosen"));
  if (sheet.missing && !nothingMoreFits.checked) {
    const wayOut = sheet.work.allows_fewer ? ", or tick “Nothing more fits”" : byId("pass").hidden ? "" : ", or skip this picture";
    showProblem(`Pick ${sheet.missing} more${wayOut}.`);
  } else if (unmarked) {
    showProblem("Mark each tag “Shows” or “Is about”.");
    unmarked.focus();
  } else {
    send(() => api.submit(sheet.work.assignment, sheet.picks, nothingMoreFits.checked));
  }
}

byId("submit").addEventListener("click", ({ detail: clicks }) => {
  // The second half of a double click would land on the next picture.
  if (clicks < 2) submit();
});
nothingMoreFits.addEventListener("change", showPicks);
byId("chosen").addEventListener("change", () => firstUnmarked(byId("chosen")) || showProblem(""));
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
if (ownWork) showWork(ownWork);
else fetchNext();
