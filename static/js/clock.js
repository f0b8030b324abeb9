// The time that someone spends on a picture. Time in another tab, or away from the screen, is left out.

const LONGEST_PAUSE_MS = 120_000;

let spent = 0;
let last = performance.now();

function tick() {
  const now = performance.now();
  if (last !== undefined && now - last <= LONGEST_PAUSE_MS) spent += now - last;
  last = document.hidden ? undefined : now;
}

for (const type of ["pointerdown", "pointermove", "keydown", "scroll", "visibilitychange"]) {
  document.addEventListener(type, tick, { capture: true, passive: true });
}

export function startClock(milliseconds = 0) {
  [spent, last] = [milliseconds, document.hidden ? undefined : performance.now()];
}

export function millisecondsSpent() {
  tick();
  return Math.round(spent);
}
