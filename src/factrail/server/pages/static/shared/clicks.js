// The second half of a double click, even a slow one, must not press whatever has come to stand under the pointer.

const [PIXELS, MILLISECONDS, MILLISECONDS_AFTER] = [12, 1200, 400];
let last = null;

addEventListener(
  "click",
  (event) => {
    if (event.detail === 0) return;
    const [x, y] = [event.clientX, event.clientY];
    if (last && performance.now() < last.until && Math.hypot(x - last.x, y - last.y) < PIXELS) {
      event.preventDefault();
      event.stopPropagation();
    } else last = { x, y, at: performance.now(), until: 0 };
  },
  true,
);
addEventListener("input", () => (last = null), true);

/** Ignore further clicks where the last one was, for a moment. Call the result when the click's work is done. */
export function ignoreRepeats() {
  const click = last && performance.now() - last.at < MILLISECONDS_AFTER ? last : {};
  click.until = click.at + MILLISECONDS;
  return () => (click.until = Math.max(click.until, performance.now() + MILLISECONDS_AFTER));
}
