// A Listing is a list box that has elements only for the rows near those in view.

const rowHeight = 18;
const spareRows = 100;
const contextRows = 4; // The cursor keeps this far from the edges.
let listingCount = 0;

class Listing {
  rows = [];
  cursor = -1;
  built = new Map();
  window = [0, 0]; // The rows that are built, from the first up to the end.

  // contents(row, i) gives the children of a row, and classes(row, i) its classes. A row is lit if those have "lit".
  // choose(row, i) is called when the user picks one. decorate(first, end) may return elements to lay over those rows.
  constructor(parent, label, {contents, classes, choose, decorate = () => []}) {
    Object.assign(this, {contents, classes, choose, decorate, id: `list${listingCount++}`});
    this.overlay = element('div');
    this.overlay.ariaHidden = 'true';
    this.sheet = element('div', 'sheet');
    this.box = Object.assign(element('div', 'listing', this.sheet), {tabIndex: 0, role: 'listbox', ariaLabel: label, listing: this});
    this.ticks = element('div', 'ticks');
    parent.append(element('div', 'frame', this.box, this.ticks));
    this.box.addEventListener('scroll', () => this.build());
    this.box.addEventListener('keydown', event => this.press(event));
    this.box.addEventListener('click', event => {
      const row = event.target.closest('.row');
      if (row) this.pick(this.cursor = row.ariaPosInSet - 1);
    });
    new ResizeObserver(() => this.build()).observe(this.box);
  }

  // show replaces the rows. The width is a CSS length.
  show(rows, width = '0', whenEmpty = '') {
    Object.assign(this, {rows, cursor: -1, window: null});
    this.built.clear();
    this.sheet.replaceChildren(rows.length ? this.overlay : element('p', 'empty', whenEmpty));
    styled(this.sheet, {height: rows.length ? `${rows.length * rowHeight}px` : 'auto', width: rows.length ? width : 'auto'});
    this.build();
  }

  get rowsInView() { return Math.max(1, Math.floor((this.box.clientHeight - this.sheet.offsetTop) / rowHeight)); }
  get firstInView() { return Math.ceil(this.box.scrollTop / rowHeight); }

  build() {
    const top = Math.max(0, this.firstInView - 1), bottom = Math.min(this.rows.length, top + this.rowsInView + 2);
    if (this.window && this.window[0] <= top && bottom <= this.window[1]) return;
    const [first, end] = this.window = [Math.max(0, top - spareRows), Math.min(this.rows.length, bottom + spareRows)];
    for (const [i, e] of this.built) {
      if (i >= first && i < end) continue;
      e.remove();
      this.built.delete(i);
    }
    for (let i = end - 1; i >= first; i--) { // In the order of the text, so that it can be copied.
      if (this.built.has(i)) continue;
      const e = styled(element('div', '', ...this.contents(this.rows[i], i)), {top: `${i * rowHeight}px`});
      this.built.set(i, Object.assign(e, {id: `${this.id}-${i}`, role: 'option', ariaPosInSet: i + 1, ariaSetSize: this.rows.length}));
      this.sheet.insertBefore(e, this.built.get(i + 1) ?? this.overlay);
    }
    this.paint();
  }

  // paint brings the classes up to date, and leaves alone any text that the user has selected.
  paint() {
    for (const [i, e] of this.built) Object.assign(e, {className: `row ${this.classes(this.rows[i], i)}`, ariaSelected: i === this.cursor});
    this.box.setAttribute('aria-activedescendant', this.built.get(this.cursor)?.id ?? '');
    this.overlay.replaceChildren(...this.decorate(...this.window));
  }

  rebuild(i) { this.built.get(i)?.replaceChildren(...this.contents(this.rows[i], i)); }

  rowsWith(name) {
    const found = [];
    this.rows.forEach((row, i) => {
      const classes = this.classes(row, i);
      if (classes.includes(name) && !classes.includes('removed')) found.push(i);
    });
    return found;
  }

  // relight follows a new selection, and returns how many rows it lights. It scrolls to them, unless the user is here.
  relight(isOrigin) {
    const lit = this.rowsWith('lit'), exact = this.rowsWith('exact'), best = exact.length ? exact : lit;
    const heights = new Set(this.rows.length > this.rowsInView ? lit.map(i => Math.floor(200 * i / this.rows.length) / 2) : []);
    this.ticks.replaceChildren(...[...heights].map(percent => styled(element('i'), {top: `${percent}%`})));
    if (!isOrigin && best.length) {
      const top = this.firstInView, bottom = top + this.rowsInView;
      this.moveTo(best.find(i => top + contextRows <= i && i < bottom - contextRows) ?? best[0], true);
    }
    this.paint();
    return lit.length;
  }

  moveTo(i, isJump) {
    const top = this.firstInView, count = this.rowsInView, spare = Math.min(contextRows, count >> 2);
    this.cursor = i;
    if (i < top + spare || i >= top + count - spare) {
      this.box.scrollTop = rowHeight * (isJump ? i - Math.floor(count / 3) : i < top + spare ? i - spare : i + 1 + spare - count);
    }
    this.build();
    this.paint();
  }

  // pick does not scroll to the row that has the cursor already, which may be under the pointer.
  pick(i) {
    if (!this.rows.length) return;
    if (i === this.cursor) this.paint(); else this.moveTo(clamp(i, 0, this.rows.length - 1), false);
    this.choose(this.rows[this.cursor], this.cursor, this);
  }

  pickLit(isForward) {
    const lit = this.rowsWith('lit');
    const next = isForward ? lit.find(i => i > this.cursor) ?? lit[0] : lit.findLast(i => i < this.cursor) ?? lit.at(-1);
    if (next !== undefined) this.moveTo(next, true);
  }

  press(event) {
    const at = this.cursor < 0 ? this.firstInView - 1 : this.cursor;
    const to = {ArrowDown: at + 1, ArrowUp: at - 1, PageDown: at + this.rowsInView, PageUp: at - this.rowsInView, Home: 0, End: Infinity, Enter: at}[event.key];
    if (to === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    this.pick(to);
  }
}

const widthOf = (texts, more) => `${Math.min(largest(texts, text => text.replaceAll('\t', '    ').length), widestRow + 1) + more}ch`;
