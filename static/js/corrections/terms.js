// A field with data-terms offers the vocabulary's terms while someone types.
import { element } from "../tagging/dom.js";

for (const field of document.querySelectorAll("[data-terms]")) {
  field.addEventListener("input", async () => {
    const typed = field.value;
    const query = new URLSearchParams({ typed, language: field.dataset.language ?? "" });
    const response = await fetch(`${field.dataset.terms}?${query}`).catch(() => null);
    if (!response?.ok || response.redirected || field.value !== typed) return;
    const { terms } = await response.json();
    // Browsers offer an option only if its value or its label contains the typed text.
    const options = terms.map(({ label, matched }) =>
      element("option", { value: label }, label.toLowerCase() === matched ? "" : matched),
    );
    field.list.replaceChildren(...options);
  });
}
