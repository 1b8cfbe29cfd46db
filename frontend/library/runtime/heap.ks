# The heap. Each block is malloc's own, so tools that watch malloc see every leak. A program that has the heap to
# itself keeps the small blocks that it frees in a list for each size class. Class n has 16n + 8 bytes.

extern c_calloc(count: address, size: address): address;
extern c_memset(to: address, byte: i32, size: address): address;
extern c_getenv(name: address): address;

global _lists: address;     # The heads of the lists, or zero while there are none.
global _obtained: address;  # How many bytes malloc has given.

def ksc_heap_start(): void
  if _lists == 0 && c_getenv("KSC_MALLOC".address) == 0 then _lists = c_calloc(64, 8);

def ksc_heap_finish(): void {
  if _lists == 0 then return;
  for class in address(1)..64 {
    var block = _peek(_lists + 8 * class);
    while block != 0 {
      var next = _peek(block);
      c_free(block);
      block = next
    }
  };
  c_free(_lists);
  _lists = 0
};

def ksc_heap_obtained(): address _obtained;

def _obtain(size: address, isZeroed: bool): address {
  var memory = if isZeroed then c_calloc(size, 1) else c_malloc(size);
  if memory == 0 then ksc_fail("error: out of memory".address);
  _obtained += size;
  memory
};

# The elements of a large array start on a cache line.
def _newBlock(size: address, flags: address, isZeroed: bool): address {
  _noInline();
  var class = (size + 7) >> 4, block: address;
  if class < 64 {
    block = _obtain(if _lists == 0 then size else 16 * class + 8, isZeroed)
  } else {
    var memory = _obtain(size + 64, isZeroed);
    block = ((memory + 96) & -64) - 32;
    _poke(block - 8, memory);
    class = 0
  };
  _poke(block, 1 << 16 | flags | class);
  block
};

# Returns a block from the list of its class, or zero.
def _reuse(size: address, flags: address): address {
  var class = (size + 7) >> 4, lists = _lists;
  if class >= 64 || lists == 0 then return 0;
  var block = _peek(lists + 8 * class);
  if block == 0 then return 0;
  _poke(lists + 8 * class, _peek(block));
  _poke(block, 1 << 16 | flags | class);
  block
};

def _newBox(size: address, shape: address): address {
  _noInline();
  var block = _newBlock(size + 16, 0, false);
  _poke(block + 8, shape);
  block
};

def ksc_heap_box(size: address, shape: address): address {
  var block = _reuse(size + 16, 0);
  if block == 0 then return _newBox(size, shape);
  _poke(block + 8, shape);
  block
};

def _array(size: address, shape: address, isZeroed: bool): address {
  var block = _reuse(size + 32, 64);
  if block == 0 then block = _newBlock(size + 32, 64, isZeroed) else if isZeroed then c_memset(block + 32, 0, size);
  _poke(block + 8, shape);
  _poke(block + 16, block + 32 + size);
  _poke(block + 24, block + 32 + size);
  block
};

def ksc_heap_array(size: address, shape: address): address _array(size, shape, false);
def ksc_heap_zeroed(size: address, shape: address): address _array(size, shape, true);

# A block in a list has the next one, and then how many bytes the list holds from there on: at most 16 MiB.
# A suspect is left for the collector, which still has its address.
def _free(block: address): void {
  var class = _peek(block) & 63, lists = _lists;
  if _isSuspect(block) then return _poke(block + 8, 0);
  if class == 0 || lists == 0 then return _giveBack(block);
  var next = _peek(lists + 8 * class);
  var held = if next == 0 then 0 else _peek(next + 8);
  if held >= 16 << 20 then return c_free(block);
  _poke(block, next);
  _poke(block + 8, held + 16 * class);
  _poke(lists + 8 * class, block)
};

def _isLast(owner: address): bool {
  _poke(owner, _peek(owner) - 1 << 16);
  _countOf(owner) == 0
};

def _offsetsIn(shape: address): [address] _view[[address]](0, shape + 16, _peek(shape + 8));

# Releases what some elements own. What is too deep to destroy now joins a list, which is the result.
def _releaseAll(element: address, end: address, shape: address, depth: int, deferred: address): address {
  _noInline();
  while element < end {
    for offset in _offsetsIn(shape) {
      var owner = _peek(element + offset);
      if owner != 0 && _isLast(owner) then deferred = _destroy(owner, depth, deferred)
    };
    element += _peek(shape)
  };
  deferred
};

def _defer(block: address, deferred: address): address {
  _noInline();
  var link = _obtain(16, false);
  _poke(link, deferred);
  _poke(link + 8, block);
  link
};

# The last block that a box leaves with no owner is next in the loop, so a list takes no stack.
def _destroy(block: address, depth: int, deferred: address): address {
  _noInline();
  if depth > 200 then return _defer(block, deferred);
  while block != 0 {
    var shape = _peek(block + 8), next: address = 0;
    if shape != 0 && _isArray(block) {
      deferred = _releaseAll(block + 32, _peek(block + 16), shape, depth + 1, deferred)
    } else if shape != 0 {
      for offset in _offsetsIn(shape) {
        var owner = _peek(block + 16 + offset);
        if owner == 0 || !_isLast(owner) then continue;
        if next != 0 then deferred = _destroy(next, depth + 1, deferred);
        next = owner
      }
    };
    _free(block);
    block = next
  };
  deferred
};

def _destroyAll(deferred: address): void {
  _noInline();
  while deferred != 0 {
    var rest = _peek(deferred), block = _peek(deferred + 8);
    c_free(deferred);
    deferred = _destroy(block, 0, rest)
  }
};

def ksc_heap_destroy(block: address): void {
  if _peek(block + 8) == 0 then return _free(block);
  var deferred = _destroy(block, 0, 0);
  if deferred != 0 then _destroyAll(deferred)
};

def ksc_heap_retain(owner: address): void if owner != 0 then _poke(owner, _peek(owner) + 1 << 16);
def ksc_heap_release(owner: address): void if owner != 0 && _isLast(owner) then ksc_heap_destroy(owner);

# Ends an array's elements sooner.
def ksc_heap_trim(block: address, end: address): void {
  var shape = _peek(block + 8), used = _peek(block + 16);
  _poke(block + 16, end);
  if shape != 0 then _destroyAll(_releaseAll(end, used, shape, 0, 0))
};
