// A page that watches a job redraws one part of itself. If the reply no longer has that part,
// because the user was signed out, the subject was deleted or another page took over, the browser
// loads the address afresh and so shows what has happened.

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const { xhr, requestConfig } = detail;
  // A server that is down or busy is asked again at the next poll.
  if (xhr.status >= 500) return;
  const address = new URL(location.pathname + location.search, location.origin);
  const reply = new DOMParser().parseFromString(xhr.responseText, "text/html");
  const isSamePage = xhr.status === 200 && new URL(xhr.responseURL).pathname === address.pathname;
  if (isSamePage && reply.querySelector(requestConfig.elt.getAttribute("hx-select"))) return;
  detail.shouldSwap = false;
  // Going to an address that differs only by its fragment would load nothing.
  history.replaceState(null, "", address);
  location.replace(address);
});

// Another part of the page may follow the job too, but not while someone has something open in it.
document.addEventListener("htmx:oobBeforeSwap", ({ detail }) => {
  const { target, fragment } = detail;
  if (!target.matches("#pictures, #actions, #tabs")) return;
  const isInUse = target.querySelector("input:checked, :focus, .menu[open]");
  const isUnchanged = target.textContent === fragment.textContent;
  detail.shouldSwap = !(isInUse || isUnchanged);
});
