# An error travels as the address of its block, which whoever has that owns.

struct _Error { message: string, calls: [_Call], omitted: int };

# The text is the name of a file and then that of a function, each ended by a zero.
struct _Call { text: address, position: address };

def _error(message: string): address {
  _noInline();
  var error = &_Error{message, _bareArray[_Call](32)[..0], 0};
  _leak(error);
  error.owner
};

def _trace(block: address, text: address, position: address): address {
  var error = _view[*_Error](0, block + 16);
  if len(error.calls) == 32 { error.omitted += 1; return block };
  error.calls.size0 += 1;
  error.calls[len(error.calls) - 1] = _Call{text, position};
  block
};

def _nilError(): address _error("the pointer is nil");
def _nilCallError(): address _error("the function is nil");
def _divisionError(): address _error("division by zero");
def _emptyError(): address _error("an empty array has no least or greatest element");

def _indexError(index: address, size: address): address _errorWith("index % is out of range for length %", index, size, 0);
def _shapeError(a: address, b: address): address _errorWith("the sizes of the arrays do not match: % and %", a, b, 0);

def _sliceError(low: address, high: address, size: address): address
  _errorWith("slice %..% is out of range for length %", low, high, size);

def _sizeError(least: address): address
  _errorWith(if least < 0 then "an array cannot have the size %" else "the array is too large", least, 0, 0);

def _conversionError(x: double, type: address): address {
  var out = _newPrinter();
  _writeString(out, "cannot convert ");
  _writeFloat(out, x, false);
  _writeString(out, " to ");
  _writeString(out, _fromC(type));
  _error(_printed(out))
};

# Each % stands for the next of the numbers.
def _errorWith(pattern: string, a: address, b: address, c: address): address {
  _noInline();
  var out = _newPrinter();
  for byte in pattern {
    if byte == '%' { _writeInt(out, int(a)); a = b; b = c } else _byte(out, byte)
  };
  _error(_printed(out))
};

def _fromC(text: address): string _view[string](0, text, c_strlen(text));

def _writePlace(out: address, call: _Call): void {
  _noInline();
  _writeString(out, _fromC(call.text));
  _byte(out, ':');
  _writeInt(out, int(call.position >> 32));
  _byte(out, ':');
  _writeInt(out, int(call.position & 0xffffffff))
};

# Returns the report of an error that nothing has caught, as a C string from malloc, which outlasts the heap.
def _describe(error: *_Error): address {
  _noInline();
  var out = _newPrinter();
  if len(error.calls) > 0 { _writePlace(out, error.calls[0]); _writeString(out, ": ") };
  _writeString(out, "error: ");
  _writeString(out, error.message);
  for call in error.calls {
    _writeString(out, "\n  in ");
    _writeString(out, _fromC(call.text + c_strlen(call.text) + 1));
    _writeString(out, " at ");
    _writePlace(out, call)
  };
  if error.omitted > 0 { _writeString(out, "\n  and in "); _writeInt(out, error.omitted); _writeString(out, " more calls") };
  _byte(out, 0);
  var report = c_memcpy(_allocate(_peek(out + 8)), _peek(out), _peek(out + 8));
  _dropPrinter(out);
  report
};

def _failWith(report: address): void if report != 0 then ksc_fail(report);
