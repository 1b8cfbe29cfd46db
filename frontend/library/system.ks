# The world outside a program. A file of its own reaches that through runtime/system.ks, and code
# in a Go process through package system, which says what each of these does.

extern ksc_system_argument(n: int, bytes: address, size: address): int;
extern ksc_system_open(isForWriting: int, bytes: address, size: address): int;
extern ksc_system_read(file: int, bytes: address, size: address): int;
extern ksc_system_write(file: int, bytes: address, size: address): int;
extern ksc_system_close(file: int, bytes: address, size: address): int;
extern ksc_system_reason(failure: int, bytes: address, size: address): int;
extern ksc_system_exit(status: int, bytes: address, size: address): int;
extern c_clock_gettime(clock: i32, time: address): i32;

def args(): [string] {
  var all: [string];
  while ksc_system_argument(len(all), 0, 0) >= 0 { all = append(all, argument(len(all), "")) };
  all
};

def argument(n: int, otherwise: string): string {
  _noInline();
  var size = if n < 0 then -1 else ksc_system_argument(n, 0, 0);
  if size < 0 then return otherwise;
  var text = _bareArray[u8](size);
  ksc_system_argument(n, text.address, text.size0);
  _asString(text)
};

def _cannot(what: string, whom: string, failure: int): string {
  _noInline();
  var reason = _bareArray[u8](200);
  _format("cannot % %: %", what, whom, _asString(reason[..ksc_system_reason(failure, reason.address, reason.size0)]))
};

def _open(path: string, isForWriting: bool): int {
  var file = ksc_system_open(int(isForWriting), path.address, path.size0);
  if file < 0 then throw _cannot(if isForWriting then "create" else "open", path, file);
  file
};

# Adds what one read gives to some text, and returns the size of that, or a failure.
def _readMore(file: int, text: *string): int {
  _noInline();
  var bytes = _withRoom(_asBytes(*text), 16384);
  var count = ksc_system_read(file, _endOf(bytes), _peek(bytes.owner + 24) - _endOf(bytes));
  *text = _asString(_lengthened(bytes, address(max(count, 0))));
  count
};

def readFile(path: string): string {
  _noInline();
  var file = _open(path, false), text = "", count: int = 1;
  while count > 0 { count = _readMore(file, &text) };
  ksc_system_close(file, 0, 0);
  if count < 0 then throw _cannot("read", path, count);
  text
};

def writeFile(path: string, text: string): void {
  _noInline();
  var file = _open(path, true), written = ksc_system_write(file, text.address, text.size0);
  var closed = ksc_system_close(file, 0, 0);
  if written < 0 || closed < 0 then throw _cannot("write", path, if written < 0 then written else closed)
};

# What has been read from standard input, and not yet given to the program.
global _input: string;

def _moreInput(): bool {
  _noInline();
  var text = _input, count = _readMore(0, &text);
  if count < 0 then throw _cannot("read", "standard input", count);
  _input = text;
  count > 0
};

def hasInput(): bool len(_input) > 0 || _moreInput();

# The line is a copy, so that to keep it is not to keep all that was read with it.
def readLine(): string {
  _noInline();
  var end = _findByte(_input, '\n', 0);
  while end < 0 {
    var searched = len(_input);
    if !_moreInput() then break;
    end = _findByte(_input, '\n', searched)
  };
  if len(_input) == 0 then throw "standard input has no more lines";
  if end < 0 then end = len(_input);
  var line = _stringOf(_asBytes(_withoutReturn(_input[..end])));
  _input = _input[min(end + 1, len(_input))..];
  line
};

def readAll(): string {
  while _moreInput() {};
  var all = _input;
  _input = "";
  all
};

def printError(text: string): void var line = text + "\n" in ksc_system_write(2, line.address, line.size0);

def exit(status: int): void ksc_system_exit(status & 255, 0, 0);

# Linux and macOS have the same numbers for CLOCK_REALTIME and CLOCK_MONOTONIC_RAW.
def now(): double _seconds(0);
def clock(): double _seconds(4);

def _seconds(kind: i32): double {
  _noInline();
  var time = [int]{0, 0};
  c_clock_gettime(kind, time.address);
  double(time[0]) + double(time[1]) / 1e9
};
