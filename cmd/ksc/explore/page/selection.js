// What the page is showing, and how a choice in one pane reaches the others.

const state = {
  target: index.targets[0],
  view: 'code',
  fn: null,
  stage: null,
  // chosen is a source and a line. If the choice was a row, it also has that row's op and frames, and an optional value.
  chosen: null,
};

// Each pane has showFunction() and relight(origin), and may have showStage(). Only those in view are kept up to date.
const panes = {always: [], code: [], graph: [], registers: [], summary: []};
const panesInView = () => [...panes.always, ...panes[state.view]];

function lightOf(row) {
  const {chosen} = state;
  const depth = chosen ? row.frames.findIndex(([source, line]) => source === chosen.source && line === chosen.line) : -1;
  if (chosen && row.op >= 0 && row.op === chosen.op) return 'lit exact';
  return depth < 0 ? '' : depth === 0 ? 'lit' : 'lit inlined';
}

function relight(origin) {
  for (const pane of panesInView()) pane.relight(origin);
  describeChoice(origin);
  remember();
}

function chooseRow(row, _, origin, value) {
  const [source, line] = row.frames[0] ?? [];
  state.chosen = {source, line, op: row.op, frames: row.frames, bytes: row.bytes, value};
  relight(origin);
}

// chooseLine goes to the function that the line is in, unless the present one is the user's and has code of it.
async function chooseLine(source, line, origin) {
  const {functions} = state.target;
  const holders = functions.filter(f => hasLine(f, source, line));
  const owner = holders.findLast(f => f.kind === 'user' && !f.name.startsWith('ksc.loop.') && f.place[0] === source && f.place[1] <= line) ?? holders[0];
  state.chosen = {source, line, frames: []};
  if (owner && !(state.fn && hasLine(state.fn, source, line) && (state.fn.kind === 'user' || owner.kind !== 'user'))) await showFunction(functions.indexOf(owner), origin);
  else relight(origin);
}

let latestRequest = 0;

// showFunction stays at the same pass if that changed this function too.
async function showFunction(number, origin) {
  const request = ++latestRequest;
  document.body.ariaBusy = true;
  const fn = await readFunction(state.target, number);
  if (request !== latestRequest) return;
  document.body.ariaBusy = false;
  const wasLast = state.stage && state.stage.rows === state.fn.stages.at(-1).rows && state.stage !== state.fn.stages[0];
  state.stage = (wasLast ? fn.stages.findLast(s => s.runs) : fn.stages.find(s => s.runs && s.pass.name === state.stage?.pass.name)) ?? fn.stages[0];
  state.fn = fn;
  if (state.chosen) state.chosen = hasLine(fn, state.chosen.source, state.chosen.line) ? {source: state.chosen.source, line: state.chosen.line, frames: []} : null;
  for (const pane of panesInView()) pane.showFunction(origin);
  relight(origin);
}

function showStage(stage) {
  state.stage = stage;
  for (const pane of panesInView()) pane.showStage?.();
  describeChoice();
  remember();
}

function describeChoice(origin) {
  const {chosen, fn, target} = state;
  $('#elsewhere').replaceChildren();
  if (!fn || !chosen?.line) {
    $('#status').textContent = chosen && fn ? 'This comes from no line of the source.' : 'Choose a line in any pane, to light up what it came from and what it became.';
    return;
  }
  const count = rows => rows.filter(lightOf).length;
  const calls = chosen.frames.slice(1).map(([, line]) => `, inlined at line ${line}`).join('');
  const remarks = remarksAt(chosen.source, chosen.line);
  $('#status').textContent = [
    `Line ${chosen.line}${calls}: ${counted(count(state.stage.rows), 'line')} of IR, ${counted(count(fn.code), 'instruction')}.`,
    chosen.bytes && `Encoded as ${chosen.bytes.match(/../g).join(' ')}.`, ...panesInView().map(pane => pane.describe?.(origin)),
    remarks.length && `Remark: ${remarks.join('; ')}.`,
  ].filter(Boolean).join(' ');

  const mostButtons = 4;
  const others = target.functions.filter((f, number) => number !== fn.number && hasLine(f, chosen.source, chosen.line));
  const button = f => Object.assign(element('button', '', nameOf(f).slice(0, 24)), {onclick: () => showFunction(target.functions.indexOf(f))});
  if (others.length) $('#elsewhere').append(count(fn.code) ? 'Also in' : 'Look for its instructions in', ...others.slice(0, mostButtons).map(button), others.length > mostButtons ? ` and ${others.length - mostButtons} more` : '');
}

function remarksAt(source, line) {
  state.target.remarksByLine ??= Map.groupBy(state.target.remarks ?? [], remark => `${remark.place[0]}:${remark.place[1]}`);
  return [...new Set(state.target.remarksByLine.get(`${source}:${line}`)?.map(remark => remark.text))];
}

// remember keeps the state in the address, so that it outlasts a reload of a page that was written anew.
function remember() {
  const {target, view, fn, stage, chosen} = state;
  clearTimeout(remember.timer); // Browsers limit how often the address may change.
  if (!fn) return;
  const query = new URLSearchParams({target: target.name, view, function: fn.name, stage: fn.stages.indexOf(stage), ...document.documentElement.dataset, ...chosen?.line && {file: chosen.source, line: chosen.line}});
  remember.timer = setTimeout(() => history.replaceState(null, '', `#${query}`), 300);
}
