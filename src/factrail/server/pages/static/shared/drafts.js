// What the user has typed or chosen. It outlasts a reload and a visit to another page, and goes with the tab.

const values = new Map();
const controls = new Map();
const unsaved = new Set();

// The browser's storage holds a few megabytes. Past that, a reload needs a warning.
addEventListener("beforeunload", (event) => unsaved.size > 0 && event.preventDefault());

/** An object whose `value` is kept under `name`. Assign a new value to keep it. */
export function draft(name, first) {
  const key = `factrail draft ${name}`;
  if (!values.has(key)) values.set(key, JSON.parse(sessionStorage.getItem(key)) ?? first);
  return {
    get value() {
      return values.get(key);
    },
    set value(value) {
      values.set(key, value);
      try {
        sessionStorage.setItem(key, JSON.stringify(value));
        unsaved.delete(key);
      } catch {
        unsaved.add(key);
      }
    },
  };
}

/** `control`, with its value kept under `name`. `control.read()` and `control.write(value)` hold after its page is redrawn. */
export function kept(name, control) {
  const property = control.type === "checkbox" ? "checked" : "value";
  const stored = draft(name, control[property]);
  control[property] = stored.value;
  control.addEventListener("input", () => (stored.value = control[property]));
  controls.set(name, control);
  control.read = () => stored.value;
  control.write = (value) => (stored.value = controls.get(name)[property] = value);
  return control;
}
