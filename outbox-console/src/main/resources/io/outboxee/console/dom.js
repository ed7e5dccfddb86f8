// All content is built here from nodes and text. Nothing is ever parsed as markup.

/** An element. Attributes that start with "on" are listeners; false, null and undefined are left out. */
export function h(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return build(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isPresent));
  return element;
}

export function button(label, onclick, style = '') {
  return h('button', { type: 'button', class: style, onclick }, label);
}

/** A titled box. */
export function card(title, aside, ...content) {
  return h('section', { class: 'card' }, h('div', { class: 'card-head' }, h('h2', {}, title), aside), content);
}

/** Names and values. A pair without a value is left out. */
export function facts(pairs) {
  return h('dl', {}, pairs.filter(([, value]) => isPresent(value))
    .map(([name, value]) => [h('dt', {}, name), h('dd', {}, value)]));
}

/** Each cell carries its column's name, which a narrow screen shows beside it. */
export function table(columns, rows) {
  return h('table', {},
    h('thead', {}, h('tr', {}, columns.map(column => h('th', { scope: 'col', class: column.style },
      column.head ?? column.name)))),
    h('tbody', {}, rows.map(row => h('tr', {}, columns.map(column =>
      h('td', { class: column.style, 'data-name': column.name }, column.cell(row)))))));
}

export function note(text) {
  return h('p', { class: 'note' }, text);
}

let toastTimer;

export function toast(text) {
  const element = fill(document.getElementById('toast'), text);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(element), 6000);
}

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) {
      element.addEventListener(name.slice(2), value);
    } else if (isPresent(value)) {
      element.setAttribute(name, value === true ? '' : value);
    }
  }
  return fill(element, children);
}

function isPresent(value) {
  return value !== undefined && value !== null && value !== false;
}
