# Floats with a given number of decimals, rounded exactly.

def fixed(x: double, decimals: int): string {
  _noInline();
  if decimals < 0 || decimals > 1100 then throw "a number cannot have " + string(decimals) + " decimals";
  if isNaN(x) || isInf(x) then return if x != x then "nan" else if x < 0 then "-inf" else "inf";
  var digits = _scaledDigits(abs(x), decimals);
  digits = _repeated("0", max(decimals + 1 - len(digits), 0)) + digits;
  var point = len(digits) - decimals;
  _format(if decimals > 0 then "%%.%" else "%%", if int(toBits(x)) < 0 then "-" else "", digits[..point], digits[point..])
};

# Returns the integer that is nearest to a number times a power of ten.
def _scaledDigits(x: double, power: int): string {
  # The rounding of the product may take it to the middle of two integers, but not past that.
  var scaled = x * _tenTo(min(power, 22)), nearest = roundeven(scaled);
  if power <= 22 && scaled < 1e15 && abs(scaled - nearest) != 0.5 then return string(toBits(nearest + 4503599627370496) & 0xfffffffffffff);

  # Every double has a finite number of decimals, as 2^-n is 5^n / 10^n. These digits have the lowest first.
  var parts = _binary(toBits(x), 52, 1075), digits = bytes(_repeated("\x00", power + 1)), dropped = max(-parts.exponent, 0) + 1;
  for i in 0..17 { digits = append(digits, u8(parts.digits % 10)); parts.digits /= 10 };
  for _ in 0..abs(parts.exponent) {
    var carry: u8 = 0;
    for i in power + 1..len(digits) { carry += digits[i] * (if parts.exponent < 0 then 5 else 2); digits[i] = carry % 10; carry /= 10 };
    if carry > 0 then digits = append(digits, carry)
  };
  while len(digits) <= dropped + 1 || digits[len(digits) - 1] != 0 { digits = append(digits, 0) };
  var isOver = digits[dropped] & 1;
  for digit in digits[..dropped - 1] { isOver |= u8(digit != 0) };
  if digits[dropped - 1] + isOver > 5 {
    var i = dropped;
    while digits[i] == 9 { digits[i] = 0; i += 1 };
    digits[i] += 1
  };
  var end = len(digits), text: [u8];
  while end > dropped + 1 && digits[end - 1] == 0 { end -= 1 };
  for i in 1..end - dropped + 1 { text = append(text, '0' + digits[end - i]) };
  _asString(text)
};
