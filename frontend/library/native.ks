# What calls of imported libraries need. See ../native*.go.

extern c_memset(to: address, byte: i32, size: address): address;

# Returns the text that a pointer of C's leads to, up to its zero byte. For nil that is "".
def textAt(p: *u8): string _stringFromC(p.address);

def _nativeError(message: address): address {
  var error = _error(_stringFromC(message));
  c_free(message);
  error
};

def _noError(): *_Error nil;
def _rethrow(error: *_Error): void if error != nil { _leak(error); _raise(error.owner) };

def _narrow[T, F](x: F): T {
  var narrow = T(x);
  if F(narrow) != x || (narrow < 0) != (x < 0) then throw "the number " + string(x) + " is out of range for its parameter";
  narrow
};

def _checkedIndex(index: int, count: int): address {
  if u64(index) >= u64(count) then _raise(_indexError(address(index), address(count)));
  address(index)
};

def _elementsAt[T](p: *T, count: int): [T] {
  if count < 0 then _raise(_sizeError(address(count)));
  if p == nil && count > 0 then _raise(_nilError());
  if p.owner != 0 && address(count) > (_endOfBlock(p.owner, p.address + _sizeOf[T]()) - p.address) / max(_sizeOf[T](), 1) then
    throw "there is no room for " + string(count) + " elements there";
  _view[[T]](_ownerForArray(p.owner), p.address, address(count))
};

# A box does not know its size, so only the one element is sure to be there. An object knows where it ends.
def _endOfBlock(block: address, least: address): address if _isArray(block) then _peek(block + 16) else if _isObject(block) then _peek(block - 24) else least;

# A box cannot own an array, as append would take its contents for a header.
def _ownerForArray(block: address): address
  if block == 0 || _isArray(block) || _isObject(block) then block else throw "an array can only be part of another, of an object, or of a library's memory";

def _stringWithin(text: address, room: address): string
  var end = c_memchr(text, 0, room) in _stringOf(_view[[u8]](0, text, if end == 0 then room else end - text));

# A std::string starts with the address of its bytes and their number.
def _stringFromCPlusPlus(object: address): string { _noInline(); _stringOf(_view[[u8]](0, _peek(object), _peek(object + 8))) };
def _startString(object: address): void { _noInline(); _poke(object, object + 16) };
def _startOf(s: string): address if s.size0 == 0 then "".address else s.address;

# What stands in for a std::string or a std::vector that will not be changed.
struct _Words { a: address, b: address, c: address, d: address };

def _stringFromView[T](view: T): string _stringOf(_view[[u8]](0, address(view._filler8), address(view._filler0)));
def _viewOfString[T](s: string): T { var view: T; view._filler0 = u64(s.size0); view._filler8 = u64(_startOf(s)); view };

def _copyOfVector[T](vector: address): [T] _copyOfElements[T](_peek(vector), (_peek(vector + 8) - _peek(vector)) / _sizeOf[T]());

def _stringsFromVector(vector: address): [string] {
  var all = zeros[string]((_peek(vector + 8) - _peek(vector)) / 32);
  for i in 0..len(all) { all[i] = _stringFromCPlusPlus(_peek(vector) + 32 * address(i)) };
  all
};

def _startVector(vector: address, memory: address, room: address): void { _poke(vector, memory); _poke(vector + 8, memory); _poke(vector + 16, memory + room) };
def _fillVector(vector: address, from: address, size: address): void { c_memcpy(_peek(vector), from, size); _poke(vector + 8, _peek(vector) + size) };

def _swapVectors(a: address, b: address): void {
  _noInline();
  for i in address(0)..3 { var word = _peek(a + 8 * i); _poke(a + 8 * i, _peek(b + 8 * i)); _poke(b + 8 * i, word) }
};

def _copyOfElements[T](from: address, count: address): [T] {
  var copied = _bareArray[T](count);
  c_memcpy(copied.address, from, count * _sizeOf[T]());
  copied
};

def _storeBytes(to: address, room: address, from: address, size: address): void {
  c_memmove(to, from, size);
  c_memset(to + size, 0, room - size)
};

def _storeElementsArray[T](to: address, count: address, xs: [T]): void {
  if xs.size0 > count then throw "there is room for " + string(int(count)) + " elements, not " + string(len(xs));
  _storeBytes(to, count * _sizeOf[T](), xs.address, xs.size0 * _sizeOf[T]())
};

def _storeElementsString(to: address, count: address, s: string): void {
  if s.size0 >= count then throw "there is room for " + string(int(count) - 1) + " bytes and a zero, not " + string(len(s));
  _storeBytes(to, count, s.address, s.size0)
};

# These return the owner of an argument if an address leads into that, and else another.
def _ownerOfPointer[T](at: address, other: address, p: *T): address
  if p.address <= at && at < p.address + max(_nativeSizeOf[T](), 1) || _isAmongElements(at, p.owner) then p.owner else other;

def _ownerOfArray[T](at: address, other: address, xs: [T]): address
  if xs.address <= at && at <= xs.address + xs.size0 * _sizeOf[T]() then xs.owner else other;

def _ownerOfMap[T](at: address, other: address, owned: map[u64]*T): address if has(owned, u64(at)) then owned[u64(at)].owner else other;

def _isAmongElements(at: address, block: address): bool block != 0 && _isArray(block) && block < at && at <= _peek(block + 16);

# An array of pointers goes to C as one of addresses, with a null after the last.

def _justOne[T](p: *T): [T] _view[[T]](0, p.address, address(p != nil));

def _startsOf(texts: [string]): [*u8] {
  var starts: [*u8];
  for text in texts { starts = append(starts, &_toC(text)[0]) };
  starts
};

def _addressesOf[T](pointers: [*T]): [address] {
  var addresses = zeros[address](len(pointers) + 1);
  for i, p in pointers { addresses[i] = p.address };
  addresses
};

def _firstOf[T](pointers: [*T]): *T if len(pointers) == 0 then nil else pointers[0];

def _byAddress[T](pointers: [*T]): map[u64]*T {
  var owned = map[u64]*T{};
  for p in pointers { if p.owner != 0 then owned[u64(p.address)] = p };
  owned
};

# An object has a block with no class, and the header of an array with no room. In front of that are its end, its destructor and the address that malloc gave.
def _newObject[T](size: address, align: address): *T { var block = _objectBlock(size, max(align, 16)); _adopted[*T](block, block + 32) };

def _isObject(block: address): bool _peek(block) & 1024 != 0;

def _objectBlock(size: address, align: address): address {
  _noInline();
  var memory = _allocate(size + align + 64), block = ((memory + 55 + align) & -align) - 32;
  c_memset(block, 0, size + 32);
  _poke(block - 24, block + 32 + size);
  _poke(block - 8, memory);
  _poke(block, 1 << 16 | 1024);
  block
};

def _destroyWith(block: address, destructor: address): void {
  _noInline();
  _poke(block - 16, destructor);
  _poke(block, _peek(block) | 512)
};

def _isForDelete(owner: address, object: address): bool {
  if owner != 0 then throw "only what a library has made can be deleted; any other object ends when the last pointer to it does";
  object != 0
};

struct _Site[F] { function: F, error: *_Error, isActive: bool };

def _activeSite[F](function: F): _Site[F] _Site[F]{function, nil, true};

def _functionOf[F](site: _Site[F]): F {
  if !site.isActive then throw "a library has kept a function that it was lent for one call; it can only keep one that is named or written in that call, and captures no variable";
  site.function
};

# Go holds a count of an object's block.
struct _Object[T] { block: u64, at: u64 };

def _toObject[T](p: *T): _Object[T] { _leak(p); _Object[T]{u64(p.owner), u64(p.address)} };
def _fromObject[T](object: _Object[T]): *T _view[*T](address(object.block), address(object.at));

# A call that cannot keep the object counts in a block of its own, so that other goroutines may use the object meanwhile.
def _lentObject[T](object: _Object[T]): *T {
  var proxy = &{0};
  _view[*T](if object.block == 0 then 0 else proxy.owner, address(object.at))
};
