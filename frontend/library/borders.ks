# Values that come from C and Go have no owners. See ../foreign*.go.

extern ksc_throw(record: address): void;
extern ksc_deliver(result: address): void;

# Whether the globals of a program that is called from outside have been given their values.
global _isStarted: bool;

# A loan is a copy of some of a caller's bytes, which get back any changes.
struct _Loan { original: address, bytes: [u8] };

def _newLoans(): *[_Loan] { var none: [_Loan]; &none };

# What has not changed may be read-only.
def _repay(loans: *[_Loan]): void
  for loan in *loans {
    if c_memcmp(loan.original, loan.bytes.address, loan.bytes.size0) != 0 then c_memcpy(loan.original, loan.bytes.address, loan.bytes.size0)
  };

# _adopt makes a caller's value fit for a program, which may store counted references in any array that has room for them.
# Given a list of loans, it also leaves no address in the caller's memory.

def _adoptBytes(loans: *[_Loan], from: address, size: address): [u8] {
  _noInline();
  if loans == nil || from == 0 then return _view[[u8]](0, from, size);
  var own = _copyOfBytes(from, size, size);
  *loans = append(*loans, _Loan{from, own});
  own
};

def _adoptOther[T](loans: *[_Loan], x: T): T x;
def _adoptString(loans: *[_Loan], s: string): string if loans == nil then s else _stringOf(_asBytes(s));

def _adoptPointer[T](loans: *[_Loan], p: *T): *T
  var own = _adoptBytes(loans, p.address, _sizeOf[T]()) in _view[*T](own.owner, own.address);

def _adoptArray[T](loans: *[_Loan], xs: [T]): [T] {
  if !_hasOwners[T]() {
    var own = _adoptBytes(loans, xs.address, xs.size0 * _sizeOf[T]());
    return _view[[T]](own.owner, own.address, xs.size0)
  };
  var all = zeros[T](len(xs));
  for i in 0..len(xs) { all[i] = _adopt(loans, xs[i]) };
  all
};

# If there are loans, the rows have no gaps between them.
def _adoptRows[A](loans: *[_Loan], xs: A): A {
  var own = _adoptBytes(loans, xs.address, xs.size0 * xs.stride0 * _elementSize(xs)), rows = xs;
  _leak(own);
  rows.owner = own.owner;
  rows.address = own.address;
  rows
};

def _elementSizeArray[T](xs: [T]): address _sizeOf[T]();
def _elementSizeRows[A](xs: A): address _elementSize(xs[0]);

def _toC(s: string): [u8] {
  _noInline();
  var text = _copyOfBytes(s.address, s.size0, s.size0 + 1);
  text.size0 += 1;
  text[len(s)] = 0;
  text
};

def _stringFromC(text: address): string if text == 0 then "" else _stringOf(_asBytes(_fromC(text)));

def _requireExtent(what: string, wanted: address, found: address): void
  if wanted != found then throw what + " must be " + string(int(wanted)) + ", but is " + string(int(found));

# Returns an error that nothing has caught in memory from malloc, as ../uncaught.go reads it.
def _record(error: *_Error): address {
  _noInline();
  var calls = 16 * error.calls.size0, record = c_malloc(24 + calls + error.message.size0);
  _poke(record, error.message.size0);
  _poke(record + 8, error.calls.size0);
  _poke(record + 16, address(error.omitted));
  c_memcpy(record + 24, error.calls.address, calls);
  c_memcpy(record + 24 + calls, error.message.address, error.message.size0);
  record
};

def _throwOut(record: address): void if record != 0 then ksc_throw(record);
