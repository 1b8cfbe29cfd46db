// The pane of the control-flow graph, of the machine code or of the IR at one stage.

{
  const mostBlocks = 80, mostRows = 20, mostColumns = 60;
  const canvas = $('#canvas');
  let isOfIR = false, blocks = [], first = 0, drawn = [], current = -1, zoom = 1;

  // A block has a title, rows and the indices of its successors.
  function blocksOfCode({code, blocks}) {
    const through = (i, depth = 0) => blocks[i].start < blocks[i].end || depth > blocks.length ? [i] : (blocks[i].succs ?? []).flatMap(next => through(next, depth + 1));
    const kept = blocks.filter(b => b.start < b.end), numbers = new Map(kept.map((b, i) => [b, i]));
    return kept.map(({start, end, succs, depth}) => ({
      title: (code[start].bytes ? `0x${code[start].offset.toString(16)}` : code[start].text.slice(0, -1)) + (depth ? `  (loop depth ${depth})` : ''),
      rows: code.slice(start, end).filter(row => row.bytes && row.text.trim() !== 'nop').map(row => ({...row, text: row.text.slice(1)})),
      succs: [...new Set((succs ?? []).flatMap(i => through(i)))].map(i => numbers.get(blocks[i])),
    }));
  }

  function blocksOfIR(rows) {
    const found = [{title: 'entry', rows: []}];
    for (const row of rows.slice(1, -1)) {
      if (row.text.startsWith('^')) found.push({title: row.text.replace(/:( +\/\/.*)?$/, ''), rows: []});
      else found.at(-1).rows.push({...row, text: row.text.slice(2)});
    }
    const numbers = new Map(found.map((b, i) => [b.title.split('(')[0], i]));
    for (const b of found) {
      const labels = b.rows.flatMap(row => row.text.replace(/"(?:[^"\\]|\\.)*"/g, '').match(/\^bb\d+/g) ?? []);
      b.succs = [...new Set(labels)].filter(label => numbers.has(label)).map(label => numbers.get(label));
    }
    return found;
  }

  function read() {
    blocks = state.fn.kind === 'globals' ? [] : isOfIR ? blocksOfIR(state.stage.rows) : blocksOfCode(state.fn);
    $('#graph-ir').textContent = `IR after ${state.stage.pass.name}`;
    [$('#graph-ir').ariaPressed, $('#graph-machine').ariaPressed] = [isOfIR, !isOfIR];
    current = -1;
    draw(0);
  }

  // draw shows a run of the blocks. An edge that leaves them ends in a stub.
  function draw(start) {
    first = start;
    drawn = blocks.slice(first, first + mostBlocks).map((block, i) => nodeOf(block, first + i));
    const stubs = new Map(), end = first + drawn.length;
    const stubOf = i => stubs.get(i) ?? stubs.set(i, Object.assign(nodeOf({title: `to ${blocks[i].title}`, rows: []}, i), {succs: []})).get(i);
    for (const node of drawn) node.succs = node.block.succs.slice(0, mostBlocks).map(i => drawn[i - first] ?? stubOf(i));
    const nodes = [...drawn, ...stubs.values()], {width, height, edges} = layOut(nodes);
    const arrow = svgElement('marker', {id: 'arrow', markerUnits: 'userSpaceOnUse', markerWidth: 8, markerHeight: 8, refX: 7, refY: 4, orient: 'auto'}, svgElement('path', {d: 'M0,0 L8,4 L0,8 z'}));
    const picture = svgElement('svg', {width, height}, arrow, ...edges.map(e => svgElement('path', {d: e.path, class: e.isBack ? 'edge back' : 'edge', 'marker-end': 'url(#arrow)'})));
    const boxes = nodes.map(n => styled(n.box, {left: `${n.x}px`, top: `${n.y}px`, width: `${n.width}px`, height: `${n.height}px`}));
    canvas.replaceChildren(blocks.length ? styled(element('div', 'drawing', picture, ...boxes), {width: `${width}px`, height: `${height}px`}) : element('p', 'empty', 'There is no code here.'));
    setZoom(clamp(Math.min(canvas.clientWidth / width, Math.max(0.8, canvas.clientHeight / height)), 0.8, 1));
    drawn[0]?.box.scrollIntoView({block: 'end', inline: 'center'});

    const isWhole = blocks.length <= mostBlocks, isStructured = isOfIR && blocks.length === 1 && blocks[0].rows.some(row => row.text.endsWith('{'));
    $('#graph h2 .quiet').textContent = isStructured ? 'one block: loops and conditions are still ops with regions' : (isWhole ? '' : `${first + 1} to ${end} of `) + counted(blocks.length, 'block');
    Object.assign($('#earlier'), {hidden: isWhole, disabled: first === 0});
    Object.assign($('#later'), {hidden: isWhole, disabled: end === blocks.length});
    paint();
  }

  function nodeOf(block, number) {
    const {rows, title} = block, hidden = blocks.length > 1 ? rows.length - mostRows : rows.length - 200;
    const shown = hidden > 1 ? [...rows.slice(0, rows.length - hidden - 3), {text: `… ${hidden} more`, op: -1, frames: []}, ...rows.slice(-3)] : rows;
    const lines = shown.map(row => Object.assign(element('div', 'line', ...coloured(row.text, isOfIR ? syntaxes.mlir : syntaxes.machine)), {
      row, title: row.text.length > mostColumns ? row.text : '', onclick: () => { current = number; chooseRow(row, 0, canvas); },
    }));
    const heading = Object.assign(element('div', 'line', title), {onclick: () => chooseBlock(number)});
    const columns = Math.min(Math.max(title.length, largest(shown, row => row.text.length)), mostColumns);
    return {block, number, lines, box: element('div', 'node', heading, ...lines), width: columns * 7.3 + 20, height: (lines.length + 1) * rowHeight + 8};
  }

  function paint() {
    for (const {box, block, lines, number} of drawn) {
      for (const line of lines) line.className = `line ${lightOf(line.row)}`;
      box.className = `node${block.rows.some(lightOf) ? ' has-lit' : ''}${number === current ? ' current' : ''}`;
    }
  }

  function reveal(number) {
    if (!drawn[number - first]) draw(number - number % mostBlocks);
    drawn[number - first].box.scrollIntoView({block: 'nearest', inline: 'nearest'});
  }

  function chooseBlock(number) {
    if (!blocks.length) return;
    current = clamp(number, 0, blocks.length - 1);
    reveal(current);
    chooseRow(blocks[current].rows.find(row => row.frames.length) ?? {op: -1, frames: []}, 0, canvas);
  }

  function setZoom(to) {
    zoom = clamp(to, 0.2, 2);
    canvas.firstChild.style.zoom = zoom;
  }

  function relightGraph(origin) {
    const lit = origin === canvas ? -1 : blocks.findIndex(block => block.rows.some(lightOf));
    if (lit >= 0) reveal(current = lit);
    paint();
  }

  function showKind(wantsIR) {
    isOfIR = wantsIR;
    read();
    relightGraph();
  }

  canvas.onkeydown = event => {
    const to = {ArrowDown: current + 1, ArrowUp: current - 1, Home: 0, End: Infinity}[event.key];
    if (to === undefined) return;
    event.preventDefault();
    chooseBlock(to);
  };
  $('#graph-ir').onclick = () => showKind(true);
  $('#graph-machine').onclick = () => showKind(false);
  $('#earlier').onclick = () => draw(first - mostBlocks);
  $('#later').onclick = () => draw(first + mostBlocks);
  $('#smaller').onclick = () => setZoom(zoom / 1.25);
  $('#larger').onclick = () => setZoom(zoom * 1.25);
  panes.graph.push({
    showFunction: read,
    showStage: () => showKind(true),
    relight: relightGraph,
    describe: origin => origin === canvas && blocks[current] && `Block ${blocks[current].title} leads to ${blocks[current].succs.map(i => blocks[i].title.split(/ *\(/)[0]).join(', ') || 'no other'}.`,
  });
}
