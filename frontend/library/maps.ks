# A map keeps its entries in the order in which they came, and finds them by linear probing. A slot is zero, or has
# the high half of a hash and one more than the position of an entry. A deleted entry keeps its slot until the next rebuilding.

struct _Table[K, V] { slots: [u64], entries: [_Entry[K, V]], count: int, added: int };

# The serial is twice the number of entries that came before, plus one once it is deleted.
struct _Entry[K, V] { serial: int, key: K, value: V };

def _newMap[K, V](): map[K]V {
  var table = &_Table[K, V]{}, key: K;
  if false then _hash(key);  # So that a type that cannot be a key is an error at once.
  _view[map[K]V](table.owner, table.address)
};

def _count[K, V](m: map[K]V): int if m == nil then 0 else m.count;

def _mix(sofar: u64, word: u64): u64 {
  var h = (sofar ^ word) * 0x9e3779b97f4a7c15;
  (h ^ h >> 32) * 0xd6e8feb86659fd93
};

def _hashSigned[T](x: T): u64 _mix(0, u64(x));
def _hashUnsigned[T](x: T): u64 _mix(0, u64(x));
def _hashBool(x: bool): u64 _mix(0, u64(x));
def _hashFloating[T](x: T): u64 _mix(0, u64(toBits(x + 0)));  # The sum makes the two zeros one.
def _hashPointer[P](p: P): u64 _mix(0, u64(p.address));

def _hashVector[V](lanes: V): u64 {
  var h: u64 = 0;
  for i in 0..len(lanes) { h = _mix(h, _hash(lanes[i])) };
  h
};

def _hashString(s: string): u64 {
  var h = u64(len(s));
  for byte in s { h = (h ^ u64(byte)) * 0x100000001b3 };
  _mix(0, h)
};

# Returns the position of a key's entry. If there is none, it is the complement of the free slot that it would have.
def _find[K, V](m: map[K]V, key: K, hash: u64): int {
  var mask = len(m.slots) - 1, i = int(hash >> 32) & mask;
  while m.slots[i] != 0 {
    var position = int(m.slots[i] & 0xffffffff) - 1;
    if m.slots[i] >> 32 == hash >> 32 && m.entries[position].key == key && m.entries[position].serial & 1 == 0 then return position;
    i = (i + 1) & mask
  };
  ^i
};

def _position[K, V](m: map[K]V, key: K): int if _count(m) == 0 then -1 else _find(m, key, _hash(key));

def _at[K, V](m: map[K]V, key: K): V {
  var position = _position(m, key);
  if position < 0 then throw "the map has no key " + string(key);
  m.entries[position].value
};

# Returns the value of a key, or another if the map does not have it.
def get[K, V](m: map[K]V, key: K, otherwise: V): V {
  var position = _position(m, key);
  if position < 0 then otherwise else m.entries[position].value
};

# Reports whether a map has a key.
def has[K, V](m: map[K]V, key: K): bool _position(m, key) >= 0;

# Takes a key out of a map, if it is there.
def delete[K, V](m: map[K]V, key: K): void {
  var position = _position(m, key);
  if position < 0 then return;
  m.count -= 1;
  m.entries[position] = _Entry[K, V]{serial: m.entries[position].serial | 1}
};

def _put[K, V](m: map[K]V, key: K, value: V): void {
  if m == nil then throw "a nil map cannot be given a key; make one with braces";
  if 2 * len(m.entries) >= len(m.slots) then _rebuild(m);
  var hash = _hash(key), position = _find(m, key, hash);
  if position >= 0 then m.entries[position].value = value else _add(m, _Entry[K, V]{2 * m.added, key, value}, hash, ^position)
};

def _add[K, V](m: map[K]V, entry: _Entry[K, V], hash: u64, slot: int): void {
  _noInline();
  m.entries = append(m.entries, entry);
  m.slots[slot] = hash >> 32 << 32 | u64(len(m.entries));
  m.count += 1;
  m.added += 1
};

def _rebuild[K, V](m: map[K]V): void {
  _noInline();
  var entries = m.entries, size: int = 8;
  if m.count < len(entries) {
    entries = [_Entry[K, V]]{};
    for entry in m.entries { if entry.serial & 1 == 0 then entries = append(entries, entry) }
  };
  while size < 3 * m.count { size *= 2 };
  var slots = zeros[u64](size);
  for position, entry in entries {
    var high = _hash(entry.key) >> 32, i = int(high) & (size - 1);
    while slots[i] != 0 { i = (i + 1) & (size - 1) };
    slots[i] = high << 32 | u64(position + 1)
  };
  m.slots = slots;
  m.entries = entries
};

# Returns the position of the entry after the one with some serial, or -1. That was at a cursor, but a rebuilding may have moved it back.
def _next[K, V](m: map[K]V, cursor: int, serial: int): int {
  if m == nil then return -1;
  var i = min(cursor + 1, len(m.entries));
  while i > 0 && m.entries[i - 1].serial > serial + 1 { i -= 1 };
  while i < len(m.entries) && m.entries[i].serial & 1 != 0 { i += 1 };
  if i < len(m.entries) then i else -1
};

def _serialAt[K, V](m: map[K]V, position: int): int m.entries[position].serial;
def _keyAt[K, V](m: map[K]V, position: int): K m.entries[position].key;
def _valueAt[K, V](m: map[K]V, position: int): V m.entries[position].value;

# Returns the keys of a map, in the order in which they were added.
def keys[K, V](m: map[K]V): [K] {
  var all: [K];
  for key in m { all = append(all, key) };
  all
};

# Returns the values of a map, in the order of its keys.
def values[K, V](m: map[K]V): [V] {
  var all: [V];
  for _, value in m { all = append(all, value) };
  all
};
