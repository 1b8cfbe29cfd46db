// What the compiler wrote: see index.go, detail.go and machine.go.
// A row, of IR or of machine code, has its text, the id of its op, and its frames: where it is from, and the calls that it was inlined at.

const index = JSON.parse($('#index').textContent);

for (const source of index.sources) source.lines = source.text.replace(/\r?\n$/, '').split(/\r?\n/);

const nameOf = f => f.kind === 'globals' ? '(globals)' : f.name;
const hasLine = (f, source, line) => f.lines.some(run => run[0] === source && run[1] <= line && line <= run[2]);

async function readFunction(target, number) {
  const script = $(`#f${index.targets.indexOf(target)}-${number}`);
  let text = script.textContent;
  if (script.type === 'application/gzip') {
    const bytes = Uint8Array.from(atob(text), c => c.charCodeAt(0));
    text = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'))).text();
  }
  const {places, lines, stages, code} = JSON.parse(text);
  const rowsOf = list => (list.text ?? []).map((text, i) => ({text, op: list.op[i], frames: places[list.place[i]]}));
  const all = rowsOf(lines);
  let before = null;
  for (const stage of stages) {
    stage.pass = target.passes[stage.pass];
    stage.rows = stage.runs ? expandRuns(stage.runs, all) : before;
    stage.changes = compare(before ?? stage.rows, stage.rows);
    stage.added = stage.changes.filter(row => row.change === 'added').length;
    stage.removed = stage.changes.filter(row => row.change === 'removed').length;
    before = stage.rows;
  }
  return {
    ...target.functions[number], number, stages, blocks: code.blocks ?? [], lanes: code.lanes ?? [], ranges: code.ranges ?? [],
    code: rowsOf(code).map((row, i) => ({...row, offset: code.offset[i], bytes: code.bytes[i], note: code.note[i]})),
  };
}

function expandRuns(runs, all) {
  const rows = [];
  for (let i = 0; i < runs.length; i += 2) {
    for (let n = runs[i]; n < runs[i] + runs[i + 1]; n++) rows.push(all[n]);
  }
  return rows;
}

// compare merges two stages. An op keeps its id, so the rows pair off, and the pairs that are still in order have not moved.
function compare(before, after) {
  if (before === after) return after;
  const positions = new Map(keysOf(before).map((key, i) => [key, i]));
  const partners = keysOf(after).map(key => positions.get(key) ?? -1);
  const merged = [];
  let [i, j] = [0, 0];
  const takeUpTo = (old, current) => {
    for (; i < old; i++) merged.push({...before[i], change: 'removed'});
    for (; j < current; j++) merged.push({...after[j], change: 'added'});
  };
  for (const current of longestRising(partners)) {
    takeUpTo(partners[current], current);
    if (essence(before[i]) === essence(after[j])) {
      merged.push(after[j]);
      [i, j] = [i + 1, j + 1];
    } else {
      takeUpTo(i + 1, j + 1);
    }
  }
  takeUpTo(before.length, after.length);
  return merged;
}

// A row has not changed if only its depth has, or the predecessors that a label lists.
const essence = row => row.text.trim().replace(/^(\^.*:) +\/\/.*/, '$1');

function keysOf(rows) {
  const seen = new Map();
  return rows.map(row => {
    const key = `${row.op} ${/^\s*(\^\w+|\})/.exec(row.text)?.[1] ?? (row.op < 0 ? /@[^\s(]+/.exec(row.text) : '')}`;
    seen.set(key, (seen.get(key) ?? 0) + 1);
    return `${key} ${seen.get(key)}`;
  });
}

// longestRising returns the indices of a longest rising subsequence of the numbers that are not negative.
function longestRising(numbers) {
  const ends = [], previous = [];
  numbers.forEach((n, i) => {
    if (n < 0) return;
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (numbers[ends[middle]] < n) low = middle + 1; else high = middle;
    }
    [previous[i], ends[low]] = [ends[low - 1], i];
  });
  const indices = [];
  for (let i = ends.at(-1); i !== undefined; i = previous[i]) indices.push(i);
  return indices.reverse();
}
