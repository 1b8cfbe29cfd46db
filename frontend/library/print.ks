# Values are written as Go's fmt.Print writes them.

extern ksc_write(bytes: address, size: address): void;
extern ksc_show(bytes: address, size: address): void;

# A printer is the address of this, and then of its first bytes. It is malloc's, so that to print needs no counts and
# little code. The path has the addresses of what is being written, by which a cycle is noticed.
struct _Printer { bytes: address, size: address, room: address, path: address, depth: address };

def _allocate(size: address): address {
  _noInline();
  var memory = c_malloc(size);
  if memory == 0 then ksc_fail("error: out of memory".address);
  memory
};

def _newPrinter(): address {
  _noInline();
  var out = _allocate(240);
  *_view[*_Printer](0, out) = _Printer{bytes: out + 40, room: 200};
  out
};

def _dropPrinter(out: address): void { _noInline(); if _peek(out) != out + 40 then c_free(_peek(out)); c_free(out) };

# These two use up the printer.
def _emit(out: address): void { _noInline(); ksc_write(_peek(out), _peek(out + 8)); _dropPrinter(out) };

def _printed(out: address): string {
  _noInline();
  var text = _stringOf(_view[[u8]](0, _peek(out), _peek(out + 8)));
  _dropPrinter(out);
  text
};

def _text[T](x: T): string {
  _noInline();
  var out = _newPrinter();
  _write(out, x);
  _printed(out)
};

def _show[T](x: T): void var text = string(x) in ksc_show(text.address, text.size0);

# Returns the address of some more bytes at the end.
def _extend(out: address, more: address): address {
  _noInline();
  var bytes = _peek(out), size = _peek(out + 8);
  if size + more > _peek(out + 16) {
    var larger = c_memcpy(_allocate(2 * size + more), bytes, size);
    if bytes != out + 40 then c_free(bytes);
    bytes = larger;
    _poke(out, bytes);
    _poke(out + 16, 2 * size + more)
  };
  _poke(out + 8, size + more);
  bytes + size
};

def _writeString(out: address, s: string): void { _noInline(); if len(s) > 0 then c_memcpy(_extend(out, s.size0), s.address, s.size0) };
def _byte(out: address, byte: u8): void { _noInline(); *_view[*u8](0, _extend(out, 1)) = byte };

# Some of the digits may come after a point.
def _writeDigits(out: address, n: u64, decimals: int): void {
  _noInline();
  var size = max(_magnitude(n), decimals) + 1 + int(decimals > 0), point = if decimals > 0 then size - decimals - 1 else -1;
  var text = _view[[u8]](0, _extend(out, address(size)), size);
  while size > 0 {
    size -= 1;
    if size == point then text[size] = '.' else { text[size] = '0' + u8(n % 10); n /= 10 }
  }
};

# Returns one less than the number of digits.
def _magnitude(n: u64): int {
  _noInline();
  var magnitude: int = 0, power: u64 = 1;
  while power <= n / 10 { power *= 10; magnitude += 1 };
  magnitude
};

def _writeInt(out: address, n: int): void {
  _noInline();
  if n < 0 then _byte(out, '-');
  _writeDigits(out, u64(abs(n)), 0)
};

def _writeSigned[T](out: address, n: T): void _writeInt(out, int(n));
def _writeUnsigned[T](out: address, n: T): void _writeDigits(out, u64(n), 0);
def _writeBool(out: address, x: bool): void _writeString(out, if x then "true" else "false");
def _writeFunction[F](out: address, f: F): void _writeString(out, if f == nil then "<nil>" else "<func>");

# Reports whether to go into what is at an address. If not, it has been met on the way here, or is too deep.
def _enter(out: address, at: address): bool {
  _noInline();
  var printer = _view[*_Printer](0, out), isNew = printer.depth < 1000;
  for earlier in _view[[address]](0, printer.path, printer.depth) { if earlier == at then isNew = false };
  if !isNew { _writeString(out, "..."); return false };
  if printer.depth == 0 then printer.path = _allocate(8000);
  _poke(printer.path + 8 * printer.depth, at);
  printer.depth += 1;
  true
};

def _leave(out: address): void {
  _noInline();
  var printer = _view[*_Printer](0, out);
  printer.depth -= 1;
  if printer.depth == 0 then c_free(printer.path)
};

def _writeVector[A](out: address, xs: A): void {
  _noInline();
  _byte(out, '[');
  for i in 0..len(xs) {
    if i > 0 then _byte(out, ' ');
    _write(out, xs[i])
  };
  _byte(out, ']')
};

def _writeRows[A](out: address, xs: A): void _writeVector(out, xs);

def _writeArray[T](out: address, xs: [T]): void
  if !_mayCycle[T]() || len(xs) == 0 then _writeVector(out, xs)
  else if _enter(out, xs.address + 1) { _writeVector(out, xs); _leave(out) };

def _writePointer[T](out: address, p: *T): void {
  _noInline();
  if p == nil then _writeString(out, "<nil>")
  else if _enter(out, p.address) { _byte(out, '&'); _write(out, *p); _leave(out) }
};

def _writeMap[K, V](out: address, m: map[K]V): void {
  _noInline();
  if !_enter(out, m.address) then return;
  var separator = "";
  _writeString(out, "map[");
  for key, value in m {
    _writeString(out, separator);
    _write(out, key);
    _byte(out, ':');
    _write(out, value);
    separator = " "
  };
  _byte(out, ']');
  _leave(out)
};
