// The panes of the IR and of the machine code.

const tally = stage => [span('plus', stage.added ? `+${stage.added}` : ''), stage.added && stage.removed ? ' ' : '', span('minus', stage.removed ? `−${stage.removed}` : '')];
const offsetOf = row => styled(span('gutter', row.bytes ? row.offset.toString(16) : ''), {width: `${state.fn.code.at(-1).offset.toString(16).length + 2}ch`});
const instructionOf = row => [...coloured(row.text, syntaxes.machine), row.note ? span(`note ${row.note}`, row.note) : ''];
const whyNoCode = () => state.fn.kind === 'globals' ? 'These take no bytes.' : 'This function has no code of its own: nothing calls it.';

class StagePane {
  constructor() {
    this.heading = element('h2');
    this.section = element('section', 'pane', this.heading);
    this.listing = new Listing(this.section, 'IR', {
      contents: row => [span('gutter', {added: '+', removed: '−'}[row.change] ?? ' '), ...coloured(row.text, syntaxes.mlir)],
      classes: row => `${row.change ?? ''} ${lightOf(row)}`,
      choose: chooseRow,
    });
    $('#stages').append(this.section);
  }

  show(stage) {
    const rows = $('#changes').checked ? stage.changes : stage.rows;
    const title = stage === state.fn.stages[0] ? 'IR at the start' : `IR after ${stage.pass.name}`;
    const about = Object.assign(span('quiet', stage.isIdle ? 'it changed nothing' : stage.pass.summary), {title: stage.pass.summary});
    this.stage = stage;
    this.heading.replaceChildren(element('b', '', title), about, span('tally', ...tally(stage)));
    this.listing.box.ariaLabel = title;
    this.listing.show(rows, widthOf(rows.map(row => row.text), 5));
    const firstChange = rows.findIndex(row => row.change);
    if (!this.listing.relight(false) && firstChange >= 0) this.listing.moveTo(firstChange, true);
  }
}

{
  const stagePanes = [];
  let inUse = [];

  function showStages() {
    const stages = $('#every').checked ? state.fn.stages.filter(stage => stage.runs) : [state.stage];
    while (stagePanes.length < stages.length) stagePanes.push(new StagePane());
    $('#stages').classList.toggle('every', $('#every').checked);
    stagePanes.forEach((pane, i) => { pane.section.hidden = i >= stages.length; });
    inUse = stagePanes.slice(0, stages.length);
    inUse.forEach((pane, i) => pane.show(stages[i]));
    markCurrent();
  }

  function markCurrent() {
    for (const {section, stage} of inUse) {
      if (section.classList.toggle('current', stage.rows === state.stage.rows)) section.scrollIntoView({block: 'nearest', inline: 'nearest'});
    }
  }

  const machine = new Listing($('#machine'), 'Machine code', {contents: row => [offsetOf(row), ...instructionOf(row)], classes: lightOf, choose: chooseRow});

  $('#changes').onchange = $('#every').onchange = () => state.fn && state.view === 'code' && showStages();
  panes.code.push({
    showFunction() {
      showStages();
      $('#machine h2 .quiet').textContent = `${state.target.name}, ${counted(state.fn.bytes, 'byte')}`;
      machine.show(state.fn.code, widthOf(state.fn.code.map(row => row.text), 16), whyNoCode());
    },
    showStage: () => $('#every').checked ? markCurrent() : showStages(),
    relight(origin) {
      for (const listing of [machine, ...inUse.map(pane => pane.listing)]) listing.relight(listing === origin);
    },
  });
}
