# What package system is to code in a Go process, for a program in a file of its own.

extern ksc_command(): address;
extern ksc_errno(): i32;
extern ksc_flush(): void;
extern ksc_finish(): void;
extern c_open(path: address, flags: i32): i32;
extern c_creat(path: address, mode: i32): i32;
extern c_read(file: i32, bytes: address, size: address): int;
extern c_write(file: i32, bytes: address, size: address): int;
extern c_close(file: i32): i32;
extern c_strerror(number: i32): address;
extern c_exit(status: i32): void;

def _outcome(result: int): int if result < 0 then -int(ksc_errno()) else result;
def _wasInterrupted(outcome: int): bool outcome == -4;

def _give(text: address, bytes: address, size: address): int {
  if size > 0 then c_memcpy(bytes, text, min(c_strlen(text), size));
  int(c_strlen(text))
};

# The command is the address of C's argc and argv, whose first is the name of the program.
def ksc_system_argument(n: int, bytes: address, size: address): int {
  var command = ksc_command();
  if n >= int(_peek(command)) - 1 then -1 else _give(_peek(_peek(command + 8) + 8 * address(n + 1)), bytes, size)
};

def ksc_system_open(isForWriting: int, bytes: address, size: address): int {
  var noMemory: int = -12, invalid: int = -22, path = c_malloc(size + 1);
  if path == 0 then return noMemory;
  if size > 0 then c_memcpy(path, bytes, size);
  *_view[*u8](0, path + size) = 0;
  var file = if c_strlen(path) < size then invalid else _outcome(int(if isForWriting != 0 then c_creat(path, 0x1b6) else c_open(path, 0)));
  c_free(path);
  file
};

# One call of macOS moves less than 2 GiB.
def ksc_system_read(file: int, bytes: address, size: address): int {
  if file == 0 then ksc_flush();
  while true {
    var count = _outcome(c_read(i32(file), bytes, min(size, 1 << 30)));
    if !_wasInterrupted(count) then return count
  }
};

def ksc_system_write(file: int, bytes: address, size: address): int {
  ksc_flush();
  while size > 0 {
    var count = _outcome(c_write(i32(file), bytes, min(size, 1 << 30)));
    if count >= 0 { bytes += address(count); size -= address(count) } else if !_wasInterrupted(count) then return count
  };
  0
};

def ksc_system_close(file: int, bytes: address, size: address): int _outcome(int(c_close(i32(file))));

# It starts with a small letter, as Go's does.
def ksc_system_reason(failure: int, bytes: address, size: address): int {
  var length = _give(c_strerror(i32(-failure)), bytes, size);
  *_view[*u8](0, bytes) |= 32;
  min(length, int(size))
};

def ksc_system_exit(status: int, bytes: address, size: address): int { ksc_finish(); c_exit(i32(status)); 0 };
