// Colours for one line at a time. The name of each group is its class.

const either = (...patterns) => new RegExp(patterns.map(p => p.source).join('|'), 'g');
const stringPattern = /(?<string>"(?:[^"\\]|\\.)*"?)/;
const numberPattern = /(?<number>(?<![\w.])(?:0x[\da-fA-F]+|\d+(?:\.\d+)?(?:e[-+]?\d+)?)(?![\w]))/;

const syntaxes = {
  kaleidoscope: either(
    /(?<comment>#.*)/, /(?<string>"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)')/, numberPattern,
    /(?<keyword>\b(?:def|extern|if|then|else|for|in|var|binary|unary|while|break|continue|return|func|struct|global|import|try|catch|throw)\b)/,
    /(?<type>\b(?:double|float|int|bool|string|void|map|vec|[iu](?:8|16|32|64))\b)/),
  mlir: either(
    /(?<comment>\/\/.*)/, stringPattern, /(?<value>%[\w#]+)/, /(?<label>\^\w+)/, /(?<symbol>@(?:"[^"]*"|[\w.$]+))/,
    /(?<type>![\w.]+|\b(?:memref|tensor|vector|complex)(?=<)|\b(?:[su]?i\d+|b?f\d+|index)\b)/, /(?<keyword>(?<![#\w.])[a-z_]+(?:\.\w+)+)/, numberPattern),
  machine: either(/(?<comment># .*)/, stringPattern, /(?<label>^\S.*|\.L\d+)/, /(?<keyword>(?<=^ +)\S+)/, numberPattern),
};

// Only the start of a very long line is shown.
const widestRow = 1000;

function coloured(whole, syntax) {
  const text = whole.length > widestRow ? whole.slice(0, widestRow) + '…' : whole;
  const parts = [];
  let done = 0;
  for (const match of text.matchAll(syntax)) {
    parts.push(text.slice(done, match.index), span(Object.keys(match.groups).find(name => match.groups[name] !== undefined), match[0]));
    done = match.index + match[0].length;
  }
  return [...parts, text.slice(done)];
}
