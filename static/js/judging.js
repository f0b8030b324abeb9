// The judging page's keys, and a draft of the marks that survives a reload.

import { millisecondsSpent, startClock } from "./clock.js";

const MARKS = { r: "right", w: "wrong" };

const form = document.getElementById("marks");
const rows = [...form.querySelectorAll(".judged")];
const draftKey = `picturable-marks-${form.assignment.value}${location.search}`;
const markOf = (row) => row.querySelector(":checked")?.value;

function focusRow(row) {
  (row ? row.querySelector(":checked") ?? row.querySelector("input") : form.querySelector("button")).focus();
}

function mark(row, value) {
  if (value) row.querySelector(`[value="${value}"]`).checked = true;
}

function saveDraft() {
  sessionStorage.setItem(draftKey, JSON.stringify(rows.map(markOf)));
}

form.addEventListener("change", saveDraft);
form.addEventListener("submit", () => (form.milliseconds.value ||= millisecondsSpent()));
addEventListener("pagehide", () => sessionStorage.setItem(`${draftKey}-time`, millisecondsSpent()));
form.addEventListener("keydown", (event) => {
  const row = event.target.closest(".judged");
  const value = MARKS[event.key.toLowerCase()];
  if (!row || !value || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  mark(row, value);
  saveDraft();
  focusRow(row.nextElementSibling);
});

startClock(Number(sessionStorage.getItem(`${draftKey}-time`)));
JSON.parse(sessionStorage.getItem(draftKey) ?? "[]").forEach((value, index) => mark(rows[index], value));
if (matchMedia("(pointer: fine)").matches) focusRow(rows.find((row) => !markOf(row)));
