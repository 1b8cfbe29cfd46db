// The pane of the live ranges: beside the machine code, a lane for each register and spill slot.

{
  const [narrowestLane, widestLane] = [16, 34], labelEvery = 20 * rowHeight, halfRow = rowHeight / 2;
  const lanes = element('div', 'lanes');
  let blockStarts = new Set(), laneWidth = widestLane;
  const isNarrow = () => laneWidth < widestLane;
  const isSlot = lane => state.fn.lanes[lane].startsWith('[');
  const placeOf = range => isSlot(range.lane) ? `the stack slot at ${state.fn.lanes[range.lane].slice(1, -1)}` : state.fn.lanes[range.lane];
  const isChosen = ({value}) => value === (state.chosen?.value ?? `%${state.chosen?.op}`);

  const listing = new Listing($('#registers'), 'Machine code with its live ranges', {
    contents: row => [span('text', offsetOf(row), ...instructionOf(row))],
    classes: (row, i) => lightOf(row) + (blockStarts.has(i) ? ' starts-block' : ''),
    choose: chooseRow,
    decorate: (first, end) => first < end ? state.fn.ranges.filter(r => r.to > 2 * first && r.from < 2 * end).map(r => barOf(r, first, end)) : [],
  });
  listing.box.prepend(lanes);

  // barOf names the value again and again down a long range, within the rows from first to end.
  function barOf(range, first, end) {
    const {lane, from, to, value} = range, top = from * halfRow, height = (to - from) * halfRow;
    const bar = element('div', `range${isSlot(lane) ? ' in-slot' : ''}${value[0] === 'c' ? ' constant' : ''}${isChosen(range) ? ' exact' : ''}`);
    const skipped = Math.max(0, Math.floor((first * rowHeight - top) / labelEvery)) * labelEvery;
    for (let y = skipped; y + (isNarrow() ? 6 * value.length + 4 : 14) < height && top + y < end * rowHeight; y += labelEvery) bar.append(styled(element('b', '', value), {top: `${y}px`}));
    bar.title = `${value} in ${placeOf(range)}`;
    bar.onclick = () => {
      listing.cursor = from >> 1;
      chooseRow(state.fn.code[from >> 1], 0, listing, value);
    };
    return styled(bar, {left: `${lane * laneWidth + 1}px`, top: `${top + 1}px`, height: `${height - 2}px`, '--hue': value.slice(1) * 137.5 % 360});
  }

  panes.registers.push({
    showFunction() {
      const {code, blocks, lanes: names} = state.fn;
      const columns = Math.min(largest(code, row => row.text.length + (row.note ? 9 : 0)), 46) + 7;
      const count = note => code.filter(row => row.note === note).length, slots = names.filter((_, i) => isSlot(i)).length;
      blockStarts = new Set(blocks.slice(1).map(block => block.start));
      const textWidth = columns * 7.3, room = $('#registers').clientWidth - textWidth - 24;
      laneWidth = room >= names.length * widestLane && names.every(name => name.length <= 6) ? widestLane : clamp(Math.floor(room / names.length), narrowestLane, 24);
      styled(listing.box, {'--text': `${textWidth}px`, '--lane': `${laneWidth}px`}).classList.toggle('narrow', isNarrow());
      lanes.replaceChildren(...names.map((name, i) => span(isSlot(i) ? 'in-slot' : '', name)));
      listing.show(code, `${textWidth + names.length * laneWidth + 4}px`, whyNoCode());
      $('#registers h2 .quiet').textContent = [
        counted(names.length - slots, 'register'), counted(slots, 'stack slot'), counted(count('spill'), 'spill'), counted(count('reload'), 'reload'), counted(count('move'), 'move'),
      ].join(', ');
    },
    relight: origin => listing.relight(origin === listing),
    describe(origin) {
      const edge = 2 * listing.cursor + 1, live = state.fn.ranges.filter(r => r.from <= edge && edge < r.to);
      return origin === listing && live.length ? `Live after it: ${live.map(r => `${r.value} in ${state.fn.lanes[r.lane]}`).join(', ')}.` : '';
    },
  });
}
