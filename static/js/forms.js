// Small form behaviours that elements ask for with data attributes. The listeners are on the
// document, so they also work for content that htmx swaps in.

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  const question = submitter?.dataset.confirm ?? form.dataset.confirm;
  if (question && !confirm(question)) {
    event.preventDefault();
  } else if (form.dataset.busy && submitter) {
    const label = submitter.textContent;
    Object.assign(submitter, { textContent: form.dataset.busy, disabled: true });
    // The Back button may restore this page from the cache, with the button still disabled.
    const restore = () => Object.assign(submitter, { textContent: label, disabled: false });
    addEventListener("pageshow", restore, { once: true });
  }
});

document.addEventListener("click", async ({ target }) => {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.contains(target)) menu.open = false;
  }
  if (target.dataset.ticks) {
    for (const box of target.form.querySelectorAll(`[name="${target.dataset.ticks}"]`)) {
      box.checked = target.checked;
    }
  }
  if (target.dataset.copy) {
    // Browsers offer the clipboard only over HTTPS and on loopback.
    getSelection().selectAllChildren(target.previousElementSibling);
    await navigator.clipboard?.writeText(target.dataset.copy);
    target.textContent = navigator.clipboard ? target.dataset.copied : target.dataset.selected;
  }
});

document.addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  for (const menu of document.querySelectorAll(".menu[open]")) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});

// A part of a form with data-shown-for is visible only while a box with one of its values is
// ticked.
function toggleConditionalParts() {
  for (const part of document.querySelectorAll("[data-shown-for]")) {
    const values = part.dataset.shownFor.split(" ");
    const ticked = part.closest("form").querySelectorAll("input:checked");
    part.hidden = ![...ticked].some((box) => values.includes(box.value));
  }
}
document.addEventListener("change", toggleConditionalParts);
addEventListener("pageshow", toggleConditionalParts);

// A folded list says how many of its boxes are ticked, as they are sent though out of sight.
function countTicked() {
  for (const badge of document.querySelectorAll("[data-counts-ticked]")) {
    const count = badge.closest("details").querySelectorAll("input:checked").length;
    Object.assign(badge, { textContent: `${count} ticked`, hidden: !count });
  }
}
document.addEventListener("change", countTicked);
addEventListener("pageshow", countTicked);

// A refused form reloads at the top of its page, and on a phone the error may be far below.
document.querySelector("form :is(.errorlist, .notice.error)")?.scrollIntoView({ block: "center" });
