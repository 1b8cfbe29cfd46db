# Searching, cutting and building strings. A part of a string shares its bytes.

extern c_memchr(bytes: address, byte: i32, size: address): address;

def _findByte(s: string, byte: u8, from: int): int {
  var at = if from < len(s) then c_memchr(s.address + address(from), i32(byte), s.size0 - address(from)) else 0;
  if at == 0 then -1 else int(at - s.address)
};

# It skips to each place that has the first byte. If too many of those have been false starts, it goes on with a rolling hash.
def find(s: string, part: string): int {
  _noInline();
  if len(part) == 0 then return 0;
  if len(part) > len(s) then return -1;
  var starts = s[..len(s) - len(part) + 1], at = _findByte(starts, part[0], 0), compared: int = 0;
  while at >= 0 && !hasPrefix(s[at..], part) {
    compared += len(part);
    if compared > 16 * (at + len(part)) then return _findByHash(s, part, at);
    at = _findByte(starts, part[0], at + 1)
  };
  at
};

def _findByHash(s: string, part: string, from: int): int {
  var base: u64 = 0x100000001b3, wanted: u64 = 0, hash: u64 = 0, weight: u64 = 1;
  for byte in part { wanted = wanted * base + u64(byte); weight *= base };
  for i in from..len(s) {
    var start = i + 1 - len(part);
    hash = hash * base + u64(s[i]) - (if start > from then weight * u64(s[start - 1]) else 0);
    if hash == wanted && start >= from && hasPrefix(s[start..], part) then return start
  };
  -1
};

def contains(s: string, part: string): bool find(s, part) >= 0;
def hasPrefix(s: string, prefix: string): bool len(s) >= len(prefix) && s[..len(prefix)] == prefix;
def hasSuffix(s: string, suffix: string): bool len(s) >= len(suffix) && s[len(s) - len(suffix)..] == suffix;

def _isSpace(byte: u8): bool byte == ' ' || byte - 9 < 5;

def trim(s: string): string {
  var start: int = 0, end = len(s);
  while start < end && _isSpace(s[start]) { start += 1 };
  while start < end && _isSpace(s[end - 1]) { end -= 1 };
  s[start..end]
};

def fields(s: string): [string] {
  _noInline();
  var all: [string], i: int = 0;
  while i < len(s) {
    var start = i;
    while i < len(s) && !_isSpace(s[i]) { i += 1 };
    if i > start then all = append(all, s[start..i]);
    i += 1
  };
  all
};

def split(s: string, separator: string): [string] {
  _noInline();
  var all: [string], start: int = 0;
  while true {
    var size = if len(separator) > 0 then find(s[start..], separator) else if start < len(s) then _decode(s[start..]).size else -1;
    if size < 0 then break;
    all = append(all, s[start..start + size]);
    start += size + len(separator)
  };
  if len(separator) > 0 then all = append(all, s[start..]);
  all
};

def _withoutReturn(line: string): string if len(line) > 0 && line[len(line) - 1] == '\r' then line[..len(line) - 1] else line;

def lines(s: string): [string] {
  var all = split(s, "\n"), result: [string];
  for line in all[..len(all) - int(all[len(all) - 1] == "")] { result = append(result, _withoutReturn(line)) };
  result
};

def join(parts: [string], separator: string): string {
  _noInline();
  var all = "";
  for i, part in parts {
    if i > 0 then all += separator;
    all += part
  };
  all
};

def replace(s: string, old: string, new: string): string
  if len(old) > 0 then join(split(s, old), new) else if len(s) > 0 then new + join(split(s, ""), new) + new else new;

def repeat(s: string, count: int): string {
  _noInline();
  if count < 0 || len(s) > 0 && count > (1 << 46) / len(s) then throw "a string cannot be repeated " + string(count) + " times";
  _repeated(s, count)
};

def _repeated(s: string, count: int): string {
  var all = _bareArray[u8](len(s) * count), done = min(s.size0, all.size0);
  if done > 0 then c_memcpy(all.address, s.address, done);
  while done < all.size0 { c_memcpy(all.address + done, all.address, min(done, all.size0 - done)); done *= 2 };
  _asString(all)
};

def upper(s: string): string _otherCase(s, 'a');
def lower(s: string): string _otherCase(s, 'A');

def _otherCase(s: string, first: u8): string {
  _noInline();
  var changed = _bareArray[u8](len(s));
  for i, byte in s { changed[i] = byte ^ (u8(byte - first < 26) << 5) };
  _asString(changed)
};

def padLeft(s: string, width: int): string _padding(s, width) + s;
def padRight(s: string, width: int): string s + _padding(s, width);

def _padding(s: string, width: int): string {
  _noInline();
  for byte in s { if byte & 0xc0 != 0x80 && width > 0 then width -= 1 };
  repeat(" ", max(width, 0))
};

struct _Character { code: int, size: int };

# Each byte that does not start a valid character stands for U+FFFD.
def _decode(s: string): _Character {
  var size = int(leadingZeros(^s[0])), invalid = _Character{0xfffd, 1};
  if size == 0 then return _Character{int(s[0]), 1};
  if size == 1 || size > min(len(s), 4) then return invalid;
  var code = int(s[0]) & (0x7f >> size);
  for byte in s[1..size] {
    if byte & 0xc0 != 0x80 then return invalid;
    code = code << 6 | int(byte & 0x3f)
  };
  if _isCodePoint(code) && _sizeInUTF8(code) == size then _Character{code, size} else invalid
};

def _isCodePoint(code: int): bool u64(code) <= 0x10ffff && code >> 11 != 0x1b;
def _sizeInUTF8(code: int): int 1 + int(code > 0x7f) + int(code > 0x7ff) + int(code > 0xffff);

def codePoints(s: string): [int] {
  _noInline();
  var codes: [int], at: int = 0;
  while at < len(s) {
    var next = _decode(s[at..]);
    codes = append(codes, next.code);
    at += next.size
  };
  codes
};

def character(code: int): string {
  _noInline();
  if !_isCodePoint(code) then code = 0xfffd;
  var size = _sizeInUTF8(code), encoded = _bareArray[u8](size);
  for i in 1..size { encoded[size - i] = u8(0x80 | code & 0x3f); code >>= 6 };
  encoded[0] = u8(if size == 1 then code else 0xff00 >> size | code);
  _asString(encoded)
};
