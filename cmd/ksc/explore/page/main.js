// The header, the keys and the start.

function showView(view) {
  const hadFocus = document.activeElement.closest('.view'), {error} = state.target;
  state.view = view;
  for (const button of $('#views').children) button.ariaPressed = button.dataset.view === view;
  for (const e of document.querySelectorAll('.view')) e.hidden = e.id !== (state.fn ? view : 'failure');
  $('#failure').textContent = error ?? 'The program has no functions.';
  if (!state.fn) return;
  for (const pane of panes[view]) pane.showFunction();
  relight();
  if (hadFocus) $(`#${view} [tabindex]`).focus();
}

// showTarget stays with the function of some name, if the target has it.
async function showTarget(target, name) {
  const functions = target.functions ??= [];
  const named = functions.findIndex(f => f.name === name);
  state.target = target;
  $('#target').selectedIndex = index.targets.indexOf(target);
  if (functions.length) {
    await showFunction(named >= 0 ? named : mostTelling(functions));
  } else {
    state.fn = state.stage = null;
    for (const pane of panes.always) pane.showFunction();
    describeChoice();
  }
  showView(state.view);
}

// mostTelling picks the function to open with: the user's largest that can still be taken in, or else the first.
function mostTelling(functions) {
  const appeal = f => f.kind === 'user' && !f.name.startsWith('ksc.loop.') && f.bytes <= 2048 ? f.bytes : 0;
  const most = largest(functions, appeal);
  return functions.findIndex(f => appeal(f) === most);
}

function stepStage(direction) {
  const all = state.fn?.stages ?? [], at = all.indexOf(state.stage), listed = state.fn ? listedStages() : [];
  const next = direction > 0 ? listed.find(stage => all.indexOf(stage) > at) : listed.findLast(stage => all.indexOf(stage) < at);
  if (next) showStage(next);
}

function switchTheme() {
  const {dataset} = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  dataset.theme = isDark ? 'light' : 'dark';
  remember();
}

const keys = {
  ']': () => stepStage(1),
  '[': () => stepStage(-1),
  n: () => document.activeElement.listing?.pickLit(true),
  N: () => document.activeElement.listing?.pickLit(false),
  d: () => $('#changes').click(),
  a: () => $('#every').click(),
  s: () => { $('aside').hidden = !$('aside').hidden; },
  t: switchTheme,
  '+': () => state.view === 'graph' && $('#larger').click(),
  '-': () => state.view === 'graph' && $('#smaller').click(),
  '/'() {
    $('aside').hidden = false;
    $('#filter').select();
  },
  '?': () => $('#help').showModal(),
  Escape() {
    state.chosen = null;
    if (state.fn) relight();
  },
};

[...$('#views').children].forEach((button, i) => { keys[i + 1] = button.onclick = () => showView(button.dataset.view); });
$('#theme').onclick = switchTheme;
$('#show-help').onclick = keys['?'];
$('#target').append(...index.targets.map(target => new Option(target.name)));
$('#target').onchange = () => showTarget(index.targets[$('#target').selectedIndex], state.fn?.name);
$('#flags').textContent = index.flags;
document.title = `${index.sources[0]?.name ?? 'IR'} · ksc explore`;
document.onkeydown = event => {
  if (!Object.hasOwn(keys, event.key) || event.metaKey || event.ctrlKey && !event.altKey || event.target.matches('[type=search], select') || $('#help').open) return;
  event.preventDefault();
  keys[event.key]();
};

{
  const asked = new URLSearchParams(location.hash.slice(1));
  const [source, line] = [Number(asked.get('file')), Number(asked.get('line'))];
  if (['light', 'dark'].includes(asked.get('theme'))) document.documentElement.dataset.theme = asked.get('theme');
  await showTarget(index.targets.find(target => target.name === asked.get('target')) ?? index.targets[0], asked.get('function'));
  if (state.fn?.stages[asked.get('stage')]?.pass) showStage(state.fn.stages[asked.get('stage')]);
  [...$('#views').children].find(button => button.dataset.view === asked.get('view'))?.click();
  if (state.fn && index.sources[source]?.lines[line - 1] !== undefined) await chooseLine(source, line);
  $('#source .listing').focus();
  document.body.ariaBusy = false;
}
