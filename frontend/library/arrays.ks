# Arrays share their elements, so one grows in place only into room that no other has been given.

extern ksc_heap_trim(block: address, end: address): void;

def _endOf[T](xs: [T]): address xs.address + xs.size0 * _sizeOf[T]();

def _hasRoom[T](xs: [T], more: address): bool
  xs.owner != 0 && _peek(xs.owner + 16) == _endOf(xs) && _endOf(xs) + more * _sizeOf[T]() <= _peek(xs.owner + 24);

def _putAfter[T](xs: [T], x: T): void {
  _initialize(_view[[T]](xs.owner, xs.address, xs.size0 + 1)[xs.size0], x);
  _poke(xs.owner + 16, _endOf(xs) + _sizeOf[T]())
};

# Returns the same elements with room for more. The array must be about to be replaced by the result.
def _grown[T](xs: [T], more: address): [T] {
  _noInline();
  var block = xs.owner, end = _endOf(xs);
  var isSole = block != 0 && _countOf(block) == 1;
  if isSole && end + more * _sizeOf[T]() <= _peek(block + 24) { ksc_heap_trim(block, end); return xs };
  var larger = _bareArray[T](max(xs.size0 + more, 2 * xs.size0, 4));
  larger.size0 = xs.size0;
  _poke(larger.owner + 16, _endOf(larger));
  c_memcpy(larger.address, xs.address, end - xs.address);
  if _hasOwners[T]() {
    if isSole && xs.address == block + 32 && end == _peek(block + 16) then _poke(block + 16, block + 32) else for x in xs { _leak(x) }
  };
  larger
};

# Being arguments, both are alive at once. So the second cannot have been given the block of the first.
def _equalPointer[P](a: P, b: P): bool a.address == b.address;

def _equalArray[A](a: A, b: A): bool {
  if len(a) != len(b) then return false;
  for i in 0..len(a) { if a[i] != b[i] then return false };
  true
};

def _requireLength(wanted: int, found: int): void
  if wanted != found then throw "the sizes of the arrays do not match: " + string(wanted) + " and " + string(found);

# The two may overlap.
def _copyArray[T](to: [T], from: [T]): void {
  _requireLength(len(to), len(from));
  if !_hasOwners[T]() then c_memmove(to.address, from.address, _endOf(to) - to.address)
  else if to.address <= from.address then for i in 0..len(to) { to[i] = from[i] }
  else for i in 1..len(to) + 1 { to[len(to) - i] = from[len(to) - i] }
};

def _copyRows[A](to: A, from: A): void {
  _requireLength(len(to), len(from));
  for i in 0..len(to) {
    var row = if to.address <= from.address then i else len(to) - 1 - i;
    _copy(to[row], from[row])
  }
};

def _loadVector[V, T](xs: [T]): V {
  var lanes: V;
  _requireLength(len(lanes), len(xs));
  *_view[*V](0, xs.address)
};

def _storeVector[T, V](to: [T], lanes: V): void {
  _requireLength(len(to), len(lanes));
  *_view[*V](0, to.address) = lanes
};

# These check a whole array in front of the loop that computes with it, which nothing can leave.
def _divisorOther[T](x: T): T { if x == 0 then throw "division by zero"; x };
def _divisorArray[A](xs: A): A { for x in xs { _divisor(x) }; xs };
def _convertibleOther[I, T](x: T): T { I(x); x };
def _convertibleArray[I, A](xs: A): A { for x in xs { _convertible[I](x) }; xs };

def reverse[T](xs: [T]): void for i in 0..len(xs) >> 1 { _swap(xs, i, len(xs) - 1 - i) };
def fill[T](xs: [T], x: T): void for i in 0..len(xs) { xs[i] = x };
def clone[T](xs: [T]): [T] concat(xs, xs[..0]);

def concat[T](a: [T], b: [T]): [T] {
  var both = _bareArray[T](len(a) + len(b));
  for i, x in a { _initialize(both[i], x) };
  for i, x in b { _initialize(both[len(a) + i], x) };
  both
};

def indexOf[T](xs: [T], wanted: T): int {
  for i, x in xs { if x == wanted then return i };
  -1
};

def flatten[T](matrix: [T, 2]): [T] {
  var columns = dim(matrix, 1), all = _bareArray[T](len(matrix) * columns);
  for i, row in matrix { for j, x in row { _initialize(all[i * columns + j], x) } };
  all
};

def reshape[T](xs: [T], rows: int, columns: int): [T, 2] {
  if min(rows, columns) < 0 || double(rows) * double(columns) != double(len(xs)) then
    throw _format("% elements cannot be % rows of %", string(len(xs)), string(rows), string(columns));
  var matrix = _bareArray[T](rows, columns);
  for i, row in matrix { for j in 0..columns { _initialize(row[j], xs[i * columns + j]) } };
  matrix
};

def _product[T](a: [T, 2], b: [T, 2]): [T, 2] { _noInline(); a @ b };
