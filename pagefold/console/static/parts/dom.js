// The only place where elements are made. Strings become text nodes, never markup.

/** `html("p.note.wide", {title: "…", onclick}, "text", node, [more])`. The attributes may be left out. */
export function html(selector, ...rest) {
  return build((tag) => document.createElement(tag), selector, rest);
}

export function svg(selector, ...rest) {
  return build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), selector, rest);
}

/** Replaces an element's children. Null, undefined and false are skipped. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isGiven));
  return element;
}

/** Runs `actions[key]` on a plain key press outside any text box. */
export function onKeys(actions, signal) {
  const listener = (event) => {
    const action = actions[event.key?.toLowerCase()];
    const typing = event.isComposing || event.target.closest("input, textarea, select");
    if (action && !typing && !event.repeat && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      action();
    }
  };
  document.addEventListener("keydown", listener, { signal });
}

function build(create, selector, rest) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (!isGiven(value)) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "class") element.classList.add(value);
    else if (name === "style")
      Object.assign(element.style, value); // the policy forbids the attribute
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, rest);
}

function isGiven(value) {
  return value !== null && value !== undefined && value !== false;
}
