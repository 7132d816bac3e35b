// Building elements. A string always becomes a text node, so no data is ever read as markup.

/** An HTML element. Attributes that start with `on` are listeners; null and false ones are left out. */
export function h(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

/** An SVG element. */
export function svg(tag, attributes = {}, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Replace an element's children. The focus and the caret return to the new element with the same `data-key`.
 * If there is none, the focus stays nearby.
 */
export function fill(element, ...children) {
  const focused = document.activeElement;
  const hadFocus = element.contains(focused);
  const namesakes = () => element.querySelectorAll(`[data-key="${CSS.escape(focused.dataset.key)}"]`);
  // A shared key would hand the focus to another row's Discard or Remove, which a second Enter would press.
  const isKeyed = hadFocus && focused.dataset.key && namesakes().length === 1;
  const scrolled = [...element.querySelectorAll(".evidence")].map((box) => [box, box.scrollTop]);
  element.replaceChildren();
  build(element, {}, children);
  for (const [box, top] of scrolled) box.scrollTop = top;
  const successor = hadFocus && (focused.isConnected ? focused : isKeyed && namesakes()[0]);
  if (successor) successor.focus({ preventScroll: true });
  if (successor && successor.type === focused.type && focused.selectionStart)
    successor.setSelectionRange(focused.selectionStart, focused.selectionEnd);
  if (hadFocus) keepFocusNear(element);
  return element;
}

/** If the focused control is gone or hidden, focus the nearest thing around `element` that is on show. */
export function keepFocusNear(element) {
  if (document.activeElement !== document.body && document.activeElement.checkVisibility()) return;
  while (element && !element.checkVisibility()) element = element.parentElement;
  if (element?.tabIndex < 0) element.tabIndex = -1;
  element?.focus({ preventScroll: true });
}

/** Take the reader, and the keyboard, to an element. */
export function reveal(element) {
  element.tabIndex = -1;
  element.focus({ preventScroll: true });
  element.scrollIntoView({ block: "start" });
}

/** Scroll `box`, and not the page, to an element in it that is out of view. */
export function scrollWithin(box, element) {
  if (!element) return;
  const below = element.getBoundingClientRect().top - box.getBoundingClientRect().top;
  if (below < 0 || below > box.clientHeight * 0.7) box.scrollTop += below - box.clientHeight / 3;
}

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    // The Content-Security-Policy forbids the style attribute, but not setting its properties.
    else if (name === "style") Object.entries(value).forEach((pair) => element.style.setProperty(...pair));
    else if (isGiven(value)) element.setAttribute(name, value === true && !name.startsWith("aria") ? "" : value);
  }
  for (const child of children.flat(Infinity).filter(isGiven)) element.append(child);
  return element;
}

function isGiven(value) {
  return value !== null && value !== undefined && value !== false;
}
