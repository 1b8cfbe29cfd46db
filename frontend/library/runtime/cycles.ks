# The collector of cycles. A cycle can only be closed by a store, and the block stored to is then a suspect. Among all
# that the suspects lead to, a block is garbage unless it has a reference from elsewhere, or one that has leads to it.
#
# Nothing can interrupt this code, as the counts are wrong while it runs. So it calls no other that could be.

extern c_realloc(memory: address, size: address): address;

def _isMarked(block: address): bool _peek(block) & 256 != 0;
def _flipMark(block: address): void _poke(block, _peek(block) ^ 256);

# Returns how many owners the elements of a block have room for.
def _slots(block: address): address {
  var shape = _peek(block + 8);
  if shape == 0 then 0 else (_endOfElements(block, shape) - _firstElement(block)) / _peek(shape) * _peek(shape + 8)
};

# Adds to the count of each block that one refers to. Those whose marks are not yet as wanted get them, and join a list, whose new end is the result.
def _visit(block: address, change: address, isMarked: bool, end: address): address {
  _noInline();
  var shape = _peek(block + 8);
  if shape == 0 then return end;
  var element = _firstElement(block), last = _endOfElements(block, shape);
  while element < last {
    for offset in _view[[address]](0, shape + 16, _peek(shape + 8)) {
      var owner = _peek(element + offset);
      if owner == 0 then continue;
      _poke(owner, _peek(owner) + change << 16);
      if _isMarked(owner) != isMarked { _flipMark(owner); _poke(end, owner); end += 8 }
    };
    element += _peek(shape)
  };
  end
};

# Returns a list with room for twice the blocks, if it needs more.
def _reserve(list: address, room: address, needed: address): address {
  if needed <= room then return list;
  var larger = c_realloc(list, 16 * needed);
  if larger == 0 then c_abort();
  larger
};

extern c_abort(): void;

# Frees the garbage, and takes it out of the suspects. Their number is at an address, after which goes the number of references that are left.
def ksc_cycles_collect(suspects: address, results: address): void {
  var all = _view[[address]](0, suspects, _peek(results));
  var room = all.size0 + 1, count: address = 0, work: address = 0;
  var list = _reserve(0, 0, room);
  for block in all { _flipMark(block); _poke(list + 8 * count, block); count += 1 };

  # Take away the references that they all make to one another.
  var next: address = 0;
  while next < count {
    var block = _peek(list + 8 * next), needed = count + _slots(block);
    list = _reserve(list, room, needed);
    if needed > room then room = 2 * needed;
    count = (_visit(block, -1, true, list + 8 * count) - list) >> 3;
    next += 1
  };

  # Give back those that come from live blocks, which lose their marks.
  var reached = _view[[address]](0, list, count), stack = _reserve(0, 0, count + 1);
  for root in reached {
    if !_isMarked(root) || _countOf(root) == 0 then continue;
    _flipMark(root);
    _poke(stack, root);
    var top = stack + 8;
    while top > stack {
      var live = _peek(top - 8);
      work += 1 + _slots(live);
      top = _visit(live, 1, false, top - 8)
    }
  };

  var kept: address = 0;
  for block in all { if !_isMarked(block) { all[kept] = block; kept += 1 } };

  # All the garbage is found before any is freed, as a destructor may lead to the end of a block that is alive.
  var garbage: address = 0;
  for block in reached { if _isMarked(block) { _poke(list + 8 * garbage, block); garbage += 1 } };
  for block in _view[[address]](0, list, garbage) { _giveBack(block) };
  c_free(list);
  c_free(stack);
  _poke(results, kept);
  _poke(results + 8, work)
};
