// This script is not a module: it must run before the first paint, or a dark page would flash
// white.
{
  const root = document.documentElement;
  if (localStorage.theme) root.dataset.theme = localStorage.theme;

  document.addEventListener("click", ({ target }) => {
    if (!target.closest("#theme")) return;
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const current = root.dataset.theme ?? system;
    localStorage.theme = root.dataset.theme = current === "dark" ? "light" : "dark";
  });
}
