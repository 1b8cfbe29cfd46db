# Floats as the fewest digits that read back as the same float, by Giulietti's method, Schubfach.

# The value is the digits times a power: of ten, unless it says otherwise.
struct _Scaled { digits: u64, exponent: int };

def _writeFloating[T](out: address, x: T): void _writeFloat(out, double(x), _sizeOf[T]() == 4);

def _writeFloat(out: address, x: double, isSingle: bool): void {
  _noInline();
  if int(toBits(x)) < 0 && x == x then _byte(out, '-');
  if x != x || abs(x) == inf || x == 0 then return _writeString(out, if x != x then "nan" else if x == 0 then "0" else "inf");
  var bits = if isSingle then u64(toBits(float(abs(x)))) else toBits(abs(x));
  var decimal = _shortest(bits, if isSingle then 23 else 52, if isSingle then 150 else 1075);
  while decimal.digits % 10 == 0 { decimal = _Scaled{decimal.digits / 10, decimal.exponent + 1} };
  var magnitude = decimal.exponent + _magnitude(decimal.digits);
  var shown = if magnitude > 20 || magnitude < -4 then magnitude else 0;
  _writeDigits(out, decimal.digits, shown - decimal.exponent);
  for _ in shown..decimal.exponent { _byte(out, '0') };
  if shown == 0 then return;
  _writeString(out, if shown > 0 then "e+" else if shown > -10 then "e-0" else "e-");
  _writeDigits(out, u64(abs(shown)), 0)
};

# Returns the mantissa of a positive float, and its power of two.
def _binary(bits: u64, width: int, bias: int): _Scaled {
  var fraction = bits & ((1 << width) - 1), biased = int(bits >> width);
  _Scaled{fraction | u64(biased != 0) << width, max(biased, 1) - bias}
};

# It chooses a unit such that one to nine of its multiples read back as the float, and counts in quarters of that.
def _shortest(bits: u64, width: int, bias: int): _Scaled {
  _noInline();
  var x = _binary(bits, width, bias), isOdd = x.digits & 1;
  var isUneven = x.digits == 1 << width && bits >> width > 1;  # The float below is nearer than the one above.
  var unit = (x.exponent * 1262611 - (if isUneven then 524031 else 0)) >> 22;  # These are log10(2) and log10(4/3).
  var scale = _powerOfTen(-unit), shift = x.exponent + ((-unit * 1741647) >> 19) + 1;  # And log2(10).
  var low = _roundedToOdd(scale, (4 * x.digits - 2 + u64(isUneven)) << shift) + isOdd;
  var high = _roundedToOdd(scale, (4 * x.digits + 2) << shift) - isOdd;
  var exact = _roundedToOdd(scale, 4 * x.digits << shift), below = exact >> 2, tens = below / 10;
  if tens > 0 && (low <= 40 * tens) != (40 * tens + 40 <= high) then return _Scaled{tens + u64(low > 40 * tens), unit + 1};
  var rises = low > 4 * below || 4 * below + 4 <= high && exact + (below & 1) > 4 * below + 2;
  _Scaled{below + u64(rises), unit}
};

struct _Wide { high: u64, low: u64 };

def _highProduct(a: u64, b: u64): u64 {
  _noInline();
  var a0 = a & 0xffffffff, a1 = a >> 32, b0 = b & 0xffffffff, b1 = b >> 32;
  var middle = a1 * b0 + (a0 * b0 >> 32);
  a1 * b1 + (middle >> 32) + (((middle & 0xffffffff) + a0 * b1) >> 32)
};

# Returns the upper two words of the three.
def _wideProduct(a: _Wide, b: u64): _Wide {
  _noInline();
  var low = a.high * b + _highProduct(a.low, b);
  _Wide{_highProduct(a.high, b) + u64(low < a.high * b), low}
};

def _roundedToOdd(scale: _Wide, n: u64): u64 { _noInline(); var product = _wideProduct(scale, n); product.high | u64(product.low > 1) };

# Returns the leading 128 bits of a power from -292 to 324. The method allows them to be up to 32 too much. Each of
# at most thirteen steps here makes them up to two too little, and that is made up for at the end.
def _powerOfTen(n: int): _Wide {
  _noInline();
  var power = if n < 0 then _Wide{0xff77b1fcbebcdc4f, 0x25e8e89c13bb0f7a} else _Wide{1 << 63, 0};
  if n < 0 then n += 292;
  while n > 0 {
    var fives: u64 = 7450580596923828125;  # 5^27 is the most that fits.
    if n < 27 { fives = 1; while n > 0 { fives *= 5; n -= 1 } };
    n -= 27;
    fives <<= leadingZeros(fives);
    var product = _wideProduct(power, fives);
    power = if int(product.high) < 0 then product else _Wide{product.high << 1 | product.low >> 63, product.low << 1 | (power.low * fives) >> 63}
  };
  _Wide{power.high + u64(power.low + 32 < 32), power.low + 32}
};
