# The commonest words of standard input, or of some files.
#
#   ksc run examples/words.ks -- [HOW_MANY [FILE...]] < README.md

struct Entry { word: string, count: int };

def isLetter(c: u8): bool c >= 'a' && c <= 'z';

def countWords(text: string, counts: map[string]int): void {
  var folded = lower(text), i: int = 0;
  while i < len(folded) {
    var start = i;
    while i < len(folded) && isLetter(folded[i]) { i += 1 };
    if i > start {
      var word = folded[start..i];
      counts[word] = get(counts, word, 0) + 1
    };
    i += 1
  }
};

def ranked(counts: map[string]int): [Entry] {
  var entries: [Entry];
  for word, count in counts { entries = append(entries, Entry{word, count}) };
  sortBy(entries, def(a, b) if a.count != b.count then a.count > b.count else a.word < b.word);
  entries
};

def run(): void {
  var counts = map[string]int{}, shown = int(argument(0, "10"));
  if len(args()) > 1 {
    for path in args()[1..] { countWords(readFile(path), counts) }
  } else {
    while hasInput() { countWords(readLine(), counts) }
  };
  var entries = ranked(counts);
  for entry in entries[..min(shown, len(entries))] { println(padLeft(string(entry.count), 7), entry.word) };
  println(sum(values(counts)), "words,", len(counts), "different")
};

run();
