# Numbers from strings.

extern c_strtod(text: address, end: address): double;
extern c_strtof(text: address, end: address): float;

def _notANumber(s: string, why: string): string { _noInline(); _format("cannot convert % to a number: it is %", quote(s), why, "") };

def _signLength(s: string): int int(len(s) > 0 && (s[0] == '-' || s[0] == '+'));
def _isNegative(s: string): bool len(s) > 0 && s[0] == '-';

def _parseSigned[T](s: string): T { var least = u64(1) << (8 * _sizeOf[T]() - 1); T(_parseInteger(s, least, least - 1)) };
def _parseUnsigned[T](s: string): T T(_parseInteger(s, 0, u64(^T(0))));

# The limits are those of the magnitude, on each side of zero.
def _parseInteger(s: string, below: u64, above: u64): u64 {
  _noInline();
  var n: u64 = 0, fits = true, isWhole = len(s) > _signLength(s);
  for byte in s[_signLength(s)..] {
    var digit = u64(byte - '0');
    if digit > 9 then isWhole = false;
    if n > 1844674407370955161 || 10 * n + digit < digit then fits = false;
    n = 10 * n + digit
  };
  if !isWhole || !fits || n > (if _isNegative(s) then below else above) then
    throw _notANumber(s, if isWhole then "out of range" else "not an integer");
  if _isNegative(s) then -n else n
};

def _parseFloating[T](s: string): T T(_parseFloat(s, _sizeOf[T]() == 4));

def _parseFloat(s: string, isSingle: bool): double {
  _noInline();
  var sign = if _isNegative(s) then -1.0 else 1.0, body = s[_signLength(s)..];
  var end: int = 0, point: int = -1, whole = 0.0;
  while end < len(body) && (body[end] - '0' < 10 || body[end] == '.' && point < 0) {
    if body[end] == '.' then point = end else whole = 10 * whole + double(body[end] - '0');
    end += 1
  };
  if end == 0 {
    var word = lower(body);
    if word == "inf" || word == "infinity" then return sign * inf;
    if word == "nan" then return nan
  };
  var exponent = _parseExponent(body[end..]);
  if end == int(point >= 0) || exponent == 1 << 62 then throw _notANumber(s, "malformed");
  if point >= 0 then exponent -= end - point - 1;

  # One operation on two exact numbers is rounded correctly.
  if !isSingle && whole < 9007199254740992 && abs(exponent) <= 22 then
    return sign * (if exponent < 0 then whole / _tenTo(-exponent) else whole * _tenTo(exponent));

  # With no point, the text means the same in every locale.
  var text = (if point < 0 then body[..end] else body[..point] + body[point + 1..end]) + "e" + string(exponent) + "\x00";
  var x = if isSingle then double(c_strtof(text.address, 0)) else c_strtod(text.address, 0);
  if x == inf then throw _notANumber(s, "out of range");
  sign * x
};

# Returns 1 << 62 for text that is neither empty nor an exponent.
def _parseExponent(s: string): int {
  if len(s) == 0 then return 0;
  var digits = s[1 + _signLength(s[1..])..], n: int = 0;
  if s[0] | 32 != 'e' || len(digits) == 0 then return 1 << 62;
  for byte in digits {
    if byte - '0' > 9 then return 1 << 62;
    n = min(10 * n + int(byte - '0'), 1 << 50)
  };
  if _isNegative(s[1..]) then -n else n
};

# It is exact up to 22.
def _tenTo(n: int): double {
  var power = 1.0;
  for _ in 0..n { power *= 10 };
  power
};
