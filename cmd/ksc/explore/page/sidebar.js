// The lists of functions and of passes.

const listedStages = () => state.fn.stages.filter(stage => !stage.isIdle || $('#idle').checked);

{
  const functions = new Listing($('#functions'), 'Functions', {
    contents: f => [Object.assign(span('name', nameOf(f)), {title: nameOf(f)}), element('small', '', `${f.kind === 'library' ? 'library, ' : ''}${f.bytes} B`)],
    classes: f => (f.kind === 'user' ? '' : 'library') + (state.chosen && hasLine(f, state.chosen.source, state.chosen.line) ? ' has-lit' : ''),
    choose: f => showFunction(state.target.functions.indexOf(f)),
  });

  const passes = new Listing($('#passes'), 'Passes', {
    contents: stage => [
      Object.assign(span('name', stage.pass.name), {title: stage.pass.summary}), element('small', '', ...tally(stage)),
      Object.assign(element('small', 'took', stage.took ? duration(stage.took) : ''), {title: stage.isWhole ? 'For the whole module' : 'For this function'}),
    ],
    classes: stage => stage.isIdle ? 'idle' : state.chosen && stage.rows.some(lightOf) ? 'has-lit' : '',
    choose: showStage,
  });

  let listedFor = null;
  function listFunctions() {
    const all = state.target.functions, wanted = $('#filter').value.trim().toLowerCase();
    const found = all.filter(f => nameOf(f).toLowerCase().includes(wanted));
    listedFor = state.target;
    functions.show(found, '0', all.length ? 'No function has such a name.' : 'The program has no functions.');
    $('#functions .count').textContent = (wanted ? `${found.length} of ` : '') + all.filter(f => f.kind !== 'globals').length.toLocaleString('en');
  }

  function markIn(listing, row) {
    const i = listing.rows.indexOf(row);
    if (i >= 0) listing.moveTo(i, true); else listing.cursor = -1;
  }

  const markFunction = () => markIn(functions, state.target.functions[state.fn?.number]);
  const markStage = () => markIn(passes, state.stage);

  function listPasses() {
    passes.show(state.fn ? listedStages() : []);
    markStage();
  }

  $('#filter').oninput = () => {
    listFunctions();
    markFunction();
  };
  $('#filter').onkeydown = event => {
    if (event.key !== 'Enter' && event.key !== 'ArrowDown') return;
    event.preventDefault();
    functions.box.focus();
    functions.pick(Math.max(0, functions.rows.findIndex(f => f.name === $('#filter').value.trim())));
  };
  $('#idle').onchange = listPasses;
  panes.always.push({
    showFunction() {
      if (listedFor !== state.target) listFunctions();
      markFunction();
      listPasses();
    },
    showStage: markStage,
    relight() {
      functions.paint();
      passes.paint();
    },
  });
}
