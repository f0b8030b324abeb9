// On the front page, a picture or an address is tagged as soon as it is chosen, dropped or pasted.
const SECONDS_BETWEEN_TRIES = 15;
const form = document.querySelector("#try");
const { image, address } = form.elements;
const tag = () => form.requestSubmit(form.querySelector("button.primary"));
const isTyping = () => document.activeElement.matches("textarea, input[type=text]");

function take(event) {
  const given = event.dataTransfer ?? event.clipboardData;
  const text = given.getData("text/uri-list") || given.getData("text/plain");
  const isAddress = /^https?:\/\/\S+$/.test(text.trim());
  // A word processor copies a picture of the text beside the text.
  if (event.clipboardData && isTyping() && text && !(isAddress && event.target === address)) return;
  if (given.files.length) image.files = given.files;
  else if (isAddress) address.value = text.trim();
  else return;
  event.preventDefault();
  tag();
}

image.addEventListener("change", () => image.files.length && tag());
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", take);
document.addEventListener("paste", take);
if ("awaitsModel" in form.dataset) {
  const timer = setInterval(() => {
    if (isTyping()) return;
    clearInterval(timer);
    tag();
  }, 1000 * SECONDS_BETWEEN_TRIES);
}
