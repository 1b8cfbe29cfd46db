// The panes that are about the whole program: the time of each pass, and the optimiser's remarks.

{
  const placeOf = ({place: [source, line, column]}) => line ? `${index.sources.length > 1 ? `${index.sources[source].name}:` : 'line '}${line}:${column}` : '';
  const textOf = remark => remark.text + (remark.callLine ? ` (where inlined on line ${remark.callLine})` : '');

  const remarks = new Listing($('#remarks'), 'Remarks', {
    contents: remark => [span('gutter', placeOf(remark)), textOf(remark)],
    classes: ({place}) => lightOf({op: -1, frames: [place]}),
    choose: ({place: [source, line]}) => line && chooseLine(source, line, remarks),
  });

  function tableOf({passes, functions}) {
    const timed = passes.filter(pass => pass.took).sort((a, b) => b.took - a.took), total = timed.reduce((sum, pass) => sum + pass.took, 0);
    const cells = (tag, ...contents) => element('tr', '', ...contents.map((content, i) => element(tag, ['', 'figure', 'figure', 'bar', 'figure', 'quiet'][i], content)));
    $('#times h2 .quiet').textContent = `${duration(total)} for ${counted(functions.filter(f => f.kind !== 'globals').length, 'function')}, summed over all cores`;
    return element('table', '', cells('th', 'Pass', 'Time', 'Share', '', 'Changed', 'What it does'), ...timed.map(pass => cells('td',
      pass.name, duration(pass.took), `${(100 * pass.took / total).toFixed(1)}%`, styled(element('i'), {width: `${100 * pass.took / timed[0].took}%`}),
      pass.changed ? counted(pass.changed, 'function') : '', Object.assign(span('', pass.summary), {title: pass.summary}))));
  }

  let shownFor = null;
  panes.summary.push({
    showFunction() {
      const {target} = state;
      if (shownFor === target) return;
      shownFor = target;
      $('#times .scroller').replaceChildren(tableOf(target));
      $('#remarks h2 .quiet').textContent = 'what the optimiser did to each loop, or why it did nothing';
      remarks.show(target.remarks, widthOf(target.remarks.map(r => placeOf(r) + textOf(r)), 4), 'The optimiser made no remarks.');
    },
    relight: origin => remarks.relight(origin === remarks),
  });
}
