# Values are written as Go's fmt.Print writes them.

extern ksc_write(bytes: address, size: address): void;
extern ksc_show(bytes: address, size: address): void;

# The path has the addresses of what is being written, by which a cycle is noticed.
struct _Printer { bytes: [u8], path: [address] };

def _newPrinter(): *_Printer { _noInline(); &_Printer{bytes: _copyOfBytes("".address, 0, 120)} };
def _printed(out: *_Printer): string { _noInline(); _stringOf(out.bytes) };
def _emit(out: *_Printer): void ksc_write(out.bytes.address, out.bytes.size0);

def _text[T](x: T): string {
  _noInline();
  var out = _newPrinter();
  _write(out, x);
  _printed(out)
};

def _show[T](x: T): void var text = string(x) in ksc_show(text.address, text.size0);

def _writeString(out: *_Printer, s: string): void {
  _noInline();
  if len(s) == 0 then return;
  if !_hasRoom(out.bytes, s.size0) then out.bytes = _copyOfBytes(out.bytes.address, out.bytes.size0, 2 * out.bytes.size0 + s.size0);
  c_memcpy(_endOf(out.bytes), s.address, s.size0);
  out.bytes.size0 += s.size0;
  _poke(out.bytes.owner + 16, _endOf(out.bytes))
};

def _byte(out: *_Printer, byte: u8): void { _noInline(); out.bytes = append(out.bytes, byte) };

def _writeDigits(out: *_Printer, n: u64): void {
  _noInline();
  if n >= 10 then _writeDigits(out, n / 10);
  _byte(out, '0' + u8(n % 10))
};

def _writeInt(out: *_Printer, n: int): void {
  _noInline();
  if n < 0 then _byte(out, '-');
  _writeDigits(out, u64(abs(n)))
};

def _writeSigned[T](out: *_Printer, n: T): void _writeInt(out, int(n));
def _writeUnsigned[T](out: *_Printer, n: T): void _writeDigits(out, u64(n));
def _writeBool(out: *_Printer, x: bool): void _writeString(out, if x then "true" else "false");
def _writeFunction[F](out: *_Printer, f: F): void _writeString(out, if f == nil then "<nil>" else "<func>");

# Reports whether to go into what is at an address. If not, it has been met on the way here, or is too deep.
def _enter(out: *_Printer, at: address): bool {
  _noInline();
  var isNew = len(out.path) < 1000;
  for earlier in out.path { if earlier == at then isNew = false };
  if isNew then out.path = append(out.path, at) else _writeString(out, "...");
  isNew
};

def _leave(out: *_Printer): void out.path.size0 -= 1;

def _writeVector[A](out: *_Printer, xs: A): void {
  _noInline();
  _byte(out, '[');
  for i in 0..len(xs) {
    if i > 0 then _byte(out, ' ');
    _write(out, xs[i])
  };
  _byte(out, ']')
};

def _writeRows[A](out: *_Printer, xs: A): void _writeVector(out, xs);

def _writeArray[T](out: *_Printer, xs: [T]): void
  if !_mayCycle[T]() || len(xs) == 0 then _writeVector(out, xs)
  else if _enter(out, xs.address + 1) { _writeVector(out, xs); _leave(out) };

def _writePointer[T](out: *_Printer, p: *T): void {
  _noInline();
  if p == nil then _writeString(out, "<nil>")
  else if _enter(out, p.address) { _byte(out, '&'); _write(out, *p); _leave(out) }
};

def _writeMap[K, V](out: *_Printer, m: map[K]V): void {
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
