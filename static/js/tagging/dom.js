export const byId = (id) => document.getElementById(id);

/** Children that are strings become text nodes, so a user's text is never read as markup. */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** Fills the named places of a message that `gettext` has translated. */
export const fill = (message, values) => interpolate(message, values, true);
