extern c_memcmp(a: address, b: address, size: address): i32;

def _asBytes(s: string): [u8] _view[[u8]](s.owner, s.address, s.size0);

# Nothing may change the bytes afterwards.
def _asString(bytes: [u8]): string _view[string](bytes.owner, bytes.address, bytes.size0);

def _copyOfBytes(from: address, size: address, room: address): [u8] {
  _noInline();
  var copied = _bareArray[u8](room);
  copied.size0 = size;
  _poke(copied.owner + 16, copied.address + size);
  c_memcpy(copied.address, from, size);
  copied
};

# Returns a copy of a string's bytes.
def bytes(s: string): [u8] _copyOfBytes(s.address, s.size0, s.size0);

def _stringOf(bytes: [u8]): string _asString(_copyOfBytes(bytes.address, bytes.size0, bytes.size0));

# Returns the same bytes with room for more after them. Growing by half, to build a string a piece at a time is not quadratic.
def _withRoom(bytes: [u8], more: address): [u8]
  if _hasRoom(bytes, more) then bytes else _copyOfBytes(bytes.address, bytes.size0, max(bytes.size0 + (bytes.size0 >> 1) + more, 24));

def _lengthened(bytes: [u8], more: address): [u8] {
  _poke(bytes.owner + 16, _endOf(bytes) + more);
  _view[[u8]](bytes.owner, bytes.address, bytes.size0 + more)
};

def _concat(a: string, b: string): string {
  _noInline();
  if len(b) == 0 then return a;
  if len(a) == 0 then return b;
  var both = _withRoom(_asBytes(a), b.size0);
  c_memcpy(_endOf(both), b.address, b.size0);
  _asString(_lengthened(both, b.size0))
};

# Each % stands for the next of the strings.
def _format(pattern: string, a: string, b: string, c: string): string {
  _noInline();
  var out = _newPrinter(), count: int = 0;
  for byte in pattern {
    if byte == '%' { _writeString(out, if count == 0 then a else if count == 1 then b else c); count += 1 } else _byte(out, byte)
  };
  _printed(out)
};

# Returns a number below, at or above zero, as the bytes of one string come before, equal or follow those of another.
def compare(a: string, b: string): int {
  _noInline();
  var size = min(a.size0, b.size0), i: address = 0;
  # For the few words that decide most comparisons, this is quicker than memcmp.
  while i + 8 <= size && i < 32 {
    var x = *_view[*u64](0, a.address + i), y = *_view[*u64](0, b.address + i), shift = trailingZeros(x ^ y) & 56;
    if x != y then return int(x >> shift & 255) - int(y >> shift & 255);
    i += 8
  };
  var order: int = 0;
  if size - i >= 8 then order = int(c_memcmp(a.address + i, b.address + i, size - i))
  else while i < size && order == 0 { order = int(a[i]) - int(b[i]); i += 1 };
  if order != 0 then order else len(a) - len(b)
};

def _equalString(a: string, b: string): bool len(a) == len(b) && _haveSameBytes(a, b);

def _haveSameBytes(a: string, b: string): bool {
  _noInline();
  if len(a) > 8 then return c_memcmp(a.address, b.address, a.size0) == 0;
  len(a) == 0 || _shortAsWord(a) == _shortAsWord(b)
};

# Returns a word with all of one to eight bytes, some of them twice.
def _shortAsWord(s: string): u64
  if len(s) < 4 then u64(s[0]) | u64(s[len(s) >> 1]) << 8 | u64(s[len(s) - 1]) << 16
  else u64(*_view[*u32](0, s.address)) | u64(*_view[*u32](0, s.address + s.size0 - 4)) << 32;

def _equalVector[V](a: V, b: V): bool {
  for i in 0..len(a) { if a[i] != b[i] then return false };
  true
};

# Returns a string as a program would write it.
def quote(s: string): string {
  var out = _newPrinter();
  _byte(out, '"');
  var valid: int = 0;  # Where the last character that is known to be UTF-8 ends.
  for i, byte in s {
    if byte >= 128 && i >= valid { var size = _decode(s[i..]).size; if size > 1 then valid = i + size };
    if byte == '"' || byte == '\\' { _byte(out, '\\'); _byte(out, byte) }
    else if byte == '\n' then _writeString(out, "\\n")
    else if byte == '\t' then _writeString(out, "\\t")
    else if byte >= ' ' && byte < 127 || i < valid then _byte(out, byte)
    else { _writeString(out, "\\x"); _byte(out, "0123456789abcdef"[byte >> 4]); _byte(out, "0123456789abcdef"[byte & 15]) }
  };
  _byte(out, '"');
  _printed(out)
};
