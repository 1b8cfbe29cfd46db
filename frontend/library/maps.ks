# A map keeps its entries in the order in which they came, and finds them by linear probing. A slot is zero, or has
# the high half of a hash and one more than the position of an entry. A deleted entry keeps its position until the next rebuilding.

# The entries in front of the first are all deleted.
struct _Table[K, V] { slots: [u64], entries: [_Entry[K, V]], count: int, added: int, first: int };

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
def _hashFloating[T](x: T): u64 _mix(0, if x == x then u64(toBits(x + 0)) else _anotherNaN());  # The sum makes the two zeros one.
def _hashPointer[P](p: P): u64 _mix(0, u64(p.address));

# Keys are compared as they are hashed, whatever operators a program defines.
def _sameOther[T](a: T, b: T): bool a == b;
def _samePointer[P](a: P, b: P): bool a.address == b.address;

def _hashVector[V](lanes: V): u64 {
  var h: u64 = 0;
  for i in 0..len(lanes) { h = _mix(h, _hash(lanes[i])) };
  h
};

# No two NaNs are the same key, so they had better not have the same hash.
global _NaNs: u64;
def _anotherNaN(): u64 { _noInline(); _NaNs += 1; _NaNs };

# It reads bytes as words, and so must not be inlined where they are written. The last word may overlap the others.
def _hashString(s: string): u64 {
  _noInline();
  var h = u64(len(s)) * 0x9e3779b97f4a7c15, at = s.address, end = s.address + s.size0;
  if len(s) == 0 then return 0;
  if len(s) <= 8 then return _mix(h, _shortAsWord(s));
  while at + 8 < end { h = _mix(h, *_view[*u64](0, at)); at += 8 };
  _mix(h, *_view[*u64](0, end - 8))
};

def _positionIn(slot: u64): int int(slot & 0xffffffff) - 1;

# Returns which slot is a key's, or else which free one ends the search for it.
def _find[K, V](m: map[K]V, key: K, hash: u64): int {
  var mask = len(m.slots) - 1, i = int(hash >> 32) & mask;
  while m.slots[i] != 0 && (m.slots[i] >> 32 != hash >> 32 || !_same(m.entries[_positionIn(m.slots[i])].key, key)) { i = (i + 1) & mask };
  i
};

def _position[K, V](m: map[K]V, key: K): int if _count(m) == 0 then -1 else _positionIn(m.slots[_find(m, key, _hash(key))]);

def _at[K, V](m: map[K]V, key: K): V {
  var position = _position(m, key);
  if position < 0 then throw "the map has no key " + _keyText(key);
  m.entries[position].value
};

def _keyTextString(key: string): string "'" + key + "'";
def _keyTextOther[K](key: K): string string(key);

def _mapOf[K, V](keys: [K], values: [V]): map[K]V {
  var m = _newMap[K, V]();
  for i, key in keys { _put(m, key, values[i]) };
  m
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
  if _count(m) == 0 then return;
  var i = _find(m, key, _hash(key)), position = _positionIn(m.slots[i]);
  if position < 0 then return;
  _vacate(m.slots, i);
  m.count -= 1;
  m.entries[position] = _Entry[K, V]{serial: m.entries[position].serial | 1};
  while m.first < len(m.entries) && m.entries[m.first].serial & 1 != 0 { m.first += 1 };
  if len(m.entries) > 8 * m.count + 32 then _rebuild(m)
};

# Moves back each later slot whose search would now end too soon.
def _vacate(slots: [u64], free: int): void {
  _noInline();
  var mask = len(slots) - 1, i = (free + 1) & mask;
  while slots[i] != 0 {
    if (i - int(slots[i] >> 32)) & mask >= (i - free) & mask { slots[free] = slots[i]; free = i };
    i = (i + 1) & mask
  };
  slots[free] = 0
};

def _occupy(slots: [u64], hash: u64, position: int): void {
  var mask = len(slots) - 1, i = int(hash >> 32) & mask;
  while slots[i] != 0 { i = (i + 1) & mask };
  slots[i] = hash >> 32 << 32 | u64(position + 1)
};

def _put[K, V](m: map[K]V, key: K, value: V): void {
  if m == nil then throw "a nil map cannot be given a key; make one with braces";
  var hash = _hash(key), position = if m.count == 0 then -1 else _positionIn(m.slots[_find(m, key, hash)]);
  if position >= 0 then m.entries[position].value = value else _add(m, _Entry[K, V]{2 * m.added, key, value}, hash)
};

def _add[K, V](m: map[K]V, entry: _Entry[K, V], hash: u64): void {
  _noInline();
  if 2 * len(m.entries) >= len(m.slots) then _rebuild(m);
  m.entries = append(m.entries, entry);
  m.count += 1;
  m.added += 1;
  _occupy(m.slots, hash, len(m.entries) - 1)  # Last, so that an interruption leaves no slot without its entry.
};

# The map changes only at the end, as a session may interrupt the loops and then go on using it.
def _rebuild[K, V](m: map[K]V): void {
  _noInline();
  var moved: [u32], kept = m.entries;
  if m.count < len(m.entries) {
    var count: int = 0;
    kept = _bareArray[_Entry[K, V]](m.count);
    moved = _bareArray[u32](len(m.entries));
    for position, entry in m.entries {
      if entry.serial & 1 == 0 { _initialize(kept[count], entry); moved[position] = u32(count); count += 1 }
    }
  };
  m.first = 0;
  m.slots = _newSlots(m.slots, m.count, moved);
  m.entries = kept
};

# If any entries have moved, it is told where each is now.
def _newSlots(old: [u64], count: int, moved: [u32]): [u64] {
  _noInline();
  var slots = zeros[u64](1 << (64 - leadingZeros(3 * count | 7)));
  for slot in old { if slot != 0 then _occupy(slots, slot, if len(moved) == 0 then _positionIn(slot) else int(moved[_positionIn(slot)])) };
  slots
};

# Returns the position of the entry after the one with some serial, or -1. That was at a cursor, but a rebuilding may have moved it back.
def _next[K, V](m: map[K]V, cursor: int, serial: int): int {
  if m == nil then return -1;
  var i = max(min(cursor + 1, len(m.entries)), m.first);
  while i > m.first && m.entries[i - 1].serial > serial + 1 { i -= 1 };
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
