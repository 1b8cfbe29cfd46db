# Quicksort, which turns to heapsort if its pivots keep being bad. No index depends on the order being
# consistent, and elements are only ever swapped, so a comparison may do anything, or throw.
#
# An order is a function. Any other value stands for the natural order of its type.

def sort[T](xs: [T]): void { var natural: T; _arrange(xs, natural) };
def sortBy[T](xs: [T], less: func(T, T): bool): void _sort(xs, less);

def _arrangeOther[T](xs: [T], natural: T): void _sort(xs, natural);

# A string beside its first eight bytes as a number, which spares most comparisons a visit to the rest.
struct _Keyed { key: u64, owner: address, start: address, size: address };

def _arrangeString(xs: [string], natural: string): void {
  _noInline();
  var keyed = _bareArray[_Keyed](len(xs));
  for i, s in xs {
    var key: u64 = 0;
    for j, byte in s[..min(len(s), 8)] { key |= u64(byte) << (56 - 8 * j) };
    keyed[i] = _Keyed{key, s.owner, s.address, s.size0}
  };
  _sort(keyed, natural);
  for i, k in keyed { xs[i].owner = k.owner; xs[i].address = k.start; xs[i].size0 = k.size }
};

def _beforeString(a: _Keyed, b: _Keyed, natural: string): bool
  if a.key != b.key then a.key < b.key else _view[string](0, a.start, a.size) < _view[string](0, b.start, b.size);

def _beforeFunction[T, F](a: T, b: T, less: F): bool less(a, b);
def _beforeFloating[T](a: T, b: T, natural: T): bool (b > a) | ((a != a) & (b == b));
def _beforeOther[T](a: T, b: T, natural: T): bool a < b;

# No count changes, and no cycle is closed.
def _swap[T](xs: [T], i: int, j: int): void
  if _hasOwners[T]() then _swapWords(xs[i..].address, xs[j..].address, _sizeOf[T]()) else { var x = xs[i]; xs[i] = xs[j]; xs[j] = x };

def _swapWords(a: address, b: address, size: address): void {
  _noInline();
  while size > 0 { size -= 8; var word = _peek(a + size); _poke(a + size, _peek(b + size)); _poke(b + size, word) }
};

def _sort[T, O](xs: [T], order: O): void {
  _noInline();
  if len(xs) < 2 then return;
  var falls = _before(xs[1], xs[0], order), run: int = 2;
  while run < len(xs) && _before(xs[run], xs[run - 1], order) == falls { run += 1 };
  if run < len(xs) then _quicksort(xs, 0, len(xs), 2 * (64 - leadingZeros(len(xs))), order)
  else if falls then reverse(xs)
};

# What is in front of the range is an earlier pivot, and so is after nothing in it.
def _quicksort[T, O](xs: [T], low: int, high: int, patience: int, order: O): void {
  while high - low > 12 {
    if patience == 0 then return _heapsort(xs[low..high], order);
    patience -= 1;
    _swap(xs, low, _pivot(xs, low, high - low, if high - low > 100 then 2 else 1, order));
    if low > 0 && !_before(xs[low - 1], xs[low], order) {
      low += _skipEqual(xs[low..high], order)
    } else {
      var middle = low + _partition(xs[low..high], order);
      _swap(xs, low, middle);
      _quicksort(xs, low, middle, patience, order);
      low = middle + 1
    }
  };
  for i in low + 1..high {
    var j = i;
    while j > low && _before(xs[j], xs[j - 1], order) { _swap(xs, j, j - 1); j -= 1 }
  }
};

# Returns the position of the median of three elements, or of three such medians.
def _pivot[T, O](xs: [T], start: int, size: int, levels: int, order: O): int {
  var step = size >> 3, a = start + step, b = start + 4 * step, c = start + 7 * step;
  if levels > 1 { a = _pivot(xs, a, step, 1, order); b = _pivot(xs, b, step, 1, order); c = _pivot(xs, c, step, 1, order) };
  var rises = _before(xs[a], xs[b], order);
  if rises != _before(xs[a], xs[c], order) then a else if rises == _before(xs[b], xs[c], order) then b else c
};

# Moves the elements that are before the first to just after it, and returns how many they are.
def _partition[T, O](xs: [T], order: O): int {
  var pivot = xs[0], end: int = 1;
  for i in 1..len(xs) {
    var isBefore = _before(xs[i], pivot, order);
    # To move a small element in vain costs less than a branch that cannot be predicted.
    if _sizeOf[T]() <= 64 || isBefore then _swap(xs, end, i);
    end += int(isBefore)
  };
  end - 1
};

# The first element is a least one. Gathers its equals at the front, and returns how many they all are.
def _skipEqual[T, O](xs: [T], order: O): int {
  var count: int = 1;
  for i in 1..len(xs) { if !_before(xs[0], xs[i], order) { _swap(xs, count, i); count += 1 } };
  count
};

def _heapsort[T, O](xs: [T], order: O): void {
  _noInline();
  var unheaped = len(xs) >> 1, end = len(xs);
  while end > 1 {
    if unheaped > 0 { unheaped -= 1 } else { end -= 1; _swap(xs, 0, end) };
    var parent = unheaped, child = 2 * parent + 1;
    while child < end {
      if child + 1 < end && _before(xs[child], xs[child + 1], order) then child += 1;
      if !_before(xs[parent], xs[child], order) then break;
      _swap(xs, parent, child);
      parent = child;
      child = 2 * parent + 1
    }
  }
};
