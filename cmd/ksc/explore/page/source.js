// The pane of the source.

{
  let shown = -1, markedLine = 0;
  const gistOf = remark => remark.split(/[:,]/)[0]; // The footer has it all, once the line is chosen.
  const isChosen = line => state.chosen?.source === shown && state.chosen.line === line;

  const listing = new Listing($('#source'), 'Source', {
    contents(text, i) {
      const {isMLIR, lines} = index.sources[shown];
      const syntax = isMLIR ? syntaxes.mlir : syntaxes.kaleidoscope;
      const gutter = styled(span('gutter', i + 1), {width: `${String(lines.length).length + 2}ch`});
      const parts = coloured(text, syntax), column = isChosen(i + 1) && state.chosen.frames[0]?.[2];
      return [gutter, ...column ? withMark(parts, text, column) : parts, ...remarksAt(shown, i + 1).map(remark => Object.assign(span('remark', gistOf(remark)), {title: remark}))];
    },
    classes(_, i) {
      const isCall = state.chosen?.frames.some(([source, line]) => source === shown && line === i + 1);
      return (isChosen(i + 1) ? 'lit exact' : isCall ? 'lit inlined' : '') + (remarksAt(shown, i + 1).length ? ' has-remark' : '');
    },
    choose: (_, i) => chooseLine(shown, i + 1, listing),
  });

  // withMark underlines the token at a column, which counts bytes.
  function withMark(parts, text, column) {
    let at = new TextDecoder().decode(new TextEncoder().encode(text).subarray(0, column - 1)).length;
    return parts.flatMap(part => {
      const own = part.textContent ?? part, start = at;
      at -= own.length;
      if (start < 0 || start >= own.length) return [part];
      if (part !== own) return [element('mark', '', part)];
      const [token] = /^(\w+|.)/su.exec(own.slice(start));
      return [own.slice(0, start), element('mark', '', token), own.slice(start + token.length)];
    });
  }

  function showFile(source) {
    const lines = index.sources[source]?.lines ?? [];
    const room = largest(state.target.remarks ?? [], ({place}) => place[0] === source ? remarksAt(source, place[1]).map(gistOf).join('    ').length : 0);
    shown = $('#file').selectedIndex = source;
    listing.show(lines, widthOf(lines, 10 + room), 'The program has no source text.');
  }

  $('#file').append(...index.sources.map(source => new Option(source.isLibrary ? `library: ${source.name}` : source.name)));
  $('#file').onchange = () => showFile($('#file').selectedIndex);

  let shownFor = null;
  panes.always.push({
    showFunction(origin) {
      const [source, line] = state.fn?.place ?? [0, 0], follows = origin !== listing && !state.chosen;
      if (shownFor !== state.target || follows && source !== shown) showFile(follows || shown < 0 ? source : shown);
      if (follows && line) listing.moveTo(line - 1, true);
      shownFor = state.target;
    },
    relight(origin) {
      const {source, line} = state.chosen ?? {};
      if (line && source !== shown) showFile(source);
      listing.relight(origin === listing);
      listing.rebuild(markedLine - 1);
      markedLine = state.chosen?.frames.length ? line : 0;
      listing.rebuild(markedLine - 1);
    },
  });
}
