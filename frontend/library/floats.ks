# Floats as the fewest digits that read back as the same float. The method is Steele and White's, on exact integers.

# The value is the digits, as an integer, times a power of ten.
struct _Decimal { digits: u64, exponent: int };

def _writeFloating[T](out: *_Printer, x: T): void _writeFloat(out, double(x), _sizeOf[T]() == 4);

def _writeFloat(out: *_Printer, x: double, isSingle: bool): void {
  _noInline();
  if x != x then return _writeString(out, "nan");
  if int(toBits(x)) < 0 then _byte(out, '-');
  if abs(x) == inf then return _writeString(out, "inf");
  if x == 0 then return _byte(out, '0');
  var decimal = _shortest(abs(x), isSingle);
  while decimal.digits % 10 == 0 { decimal = _Decimal{decimal.digits / 10, decimal.exponent + 1} };
  _writeDecimal(out, string(decimal.digits), decimal.exponent)
};

def _writeDecimal(out: *_Printer, digits: string, exponent: int): void {
  var point = len(digits) + exponent;
  if point > 21 || point < -3 {
    _byte(out, digits[0]);
    if len(digits) > 1 then _byte(out, '.');
    _writeString(out, digits[1..]);
    _writeString(out, if point > 0 then "e+" else if point > -9 then "e-0" else "e-");
    return _writeInt(out, abs(point - 1))
  };
  for i in min(point - 1, 0)..max(point, len(digits)) {
    if i == point then _byte(out, '.');
    _byte(out, if i >= 0 && i < len(digits) then digits[i] else '0')
  }
};

def _shortest(x: double, isSingle: bool): _Decimal {
  # Two numbers of up to fifteen digits are never the same double.
  var scale = 1.0;
  for places in 0..23 {
    if isSingle || x * scale >= 1e15 then break;
    var digits = roundeven(x * scale);
    if digits / scale == x then return _Decimal{toBits(digits + 4503599627370496) & 0xfffffffffffff, -places};
    scale *= 10
  };
  var bits = if isSingle then u64(toBits(float(x))) else toBits(x);
  var width: int = if isSingle then 23 else 52, bias: int = if isSingle then 150 else 1075;
  var fraction = bits & ((1 << width) - 1), biased = int(bits >> width);
  if biased == 0 then _exactly(fraction, 1 - bias, false) else _exactly(fraction | 1 << width, biased - bias, fraction == 0 && biased > 1)
};

# Finds the digits of a mantissa times a power of two. Its neighbour below may be only half as far as the one above.
def _exactly(mantissa: u64, exponent: int, isUneven: bool): _Decimal {
  _noInline();
  # The value is rest / unit, and half of the gaps to its neighbours are below / unit and above / unit.
  var size = (abs(exponent) + 128) >> 5, up = max(exponent, 0);
  var rest = _big(size, mantissa, up + 2), unit = _big(size, 1, up - exponent + 2);
  var below = _big(size, 1, up + 1 - int(isUneven)), above = _big(size, 1, up + 1);
  var power = ((exponent + 63 - int(leadingZeros(mantissa))) * 78913) >> 18, ties = int(mantissa & 1);
  for _ in 0..power { _times10(unit) };
  for _ in power..0 { _times10(rest); _times10(below); _times10(above) };
  var digits: u64 = 0, none = _big(size, 0, 0);
  while _compareSum(rest, above, unit) >= ties { _times10(unit); power += 1 };
  while true {
    _times10(rest); _times10(below); _times10(above);
    digits *= 10;
    power -= 1;
    while _compareSum(rest, none, unit) >= 0 { _subtract(rest, unit); digits += 1 };
    var mayStay = _compareSum(below, none, rest) >= ties, mayRise = _compareSum(rest, above, unit) >= ties;
    if mayStay && mayRise then mayRise = _compareSum(rest, rest, unit) >= 1 - int(digits & 1);
    if mayStay || mayRise then return _Decimal{digits + u64(mayRise), power}
  }
};

# A big integer has 32 bits in each element, the lowest first.
def _big(size: int, n: u64, shift: int): [int] {
  _noInline();
  var big = _bareArray[int](size);
  for i in 0..size { big[i] = int((if 32 * i >= shift then n >> (32 * i - shift) else n << (shift - 32 * i)) & 0xffffffff) };
  big
};

def _times10(big: [int]): void {
  _noInline();
  var carry: int = 0;
  for i, part in big { carry += 10 * part; big[i] = carry & 0xffffffff; carry >>= 32 }
};

def _subtract(big: [int], less: [int]): void {
  var carry: int = 0;
  for i, part in big { carry += part - less[i]; big[i] = carry & 0xffffffff; carry >>= 32 }
};

# Returns the sign of a + b - c.
def _compareSum(a: [int], b: [int], c: [int]): int {
  _noInline();
  var carry: int = 0, low: int = 0;
  for i, part in a { carry += part + b[i] - c[i]; low |= carry & 0xffffffff; carry >>= 32 };
  if carry != 0 then carry else int(low != 0)
};

# Returns the mantissa of a positive float, and its power of two.
def _binary(bits: u64, width: int, bias: int): _Decimal {
  var fraction = bits & ((1 << width) - 1), biased = int(bits >> width);
  _Decimal{fraction | u64(biased != 0) << width, max(biased, 1) - bias}
};
