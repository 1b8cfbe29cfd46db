// Helpers for building the page. Whatever comes from the program is added as a text node, never as markup.

const $ = selector => document.querySelector(selector);

function element(tag, className, ...children) {
  const e = document.createElement(tag);
  if (className) e.className = className;
  e.append(...children);
  return e;
}

function svgElement(tag, attributes, ...children) {
  const e = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const name in attributes) e.setAttribute(name, attributes[name]);
  e.append(...children);
  return e;
}

function styled(e, style) {
  for (const name in style) e.style.setProperty(name, style[name]);
  return e;
}

const span = (className, ...children) => element('span', className, ...children);
const counted = (n, noun) => `${n.toLocaleString('en')} ${noun}${n === 1 ? '' : 's'}`;
const clamp = (x, least, most) => Math.max(least, Math.min(x, most));
const largest = (list, measure) => list.reduce((most, item) => Math.max(most, measure(item)), 0);

function duration(nanoseconds) {
  const [size, unit] = nanoseconds < 999500 ? [1e3, 'µs'] : nanoseconds < 999500e3 ? [1e6, 'ms'] : [1e9, 's'];
  const amount = nanoseconds / size;
  return `${amount.toFixed(amount < 9.95 ? 1 : 0)} ${unit}`;
}
