# Checks that are taken out of loops still fail at their own pass, and nothing is read before it is known to be there.

global passes: int = 0;
global table: [int] = [1, 2, 3, 4];
global none: [[int]];
def opaque(n: int): int n + passes * 0 + len(none);

def fill(xs: [int], from: int, to: int, shift: int): int {
  passes = 0;
  try { for i in from..to { xs[i + shift] = i; passes += 1 }; passes } catch e { -1 - passes }
};
def ten(): [int] zeros[int](opaque(10));
println(fill(ten(), 0, 10, 0), fill(ten(), 0, 11, 0), fill(ten(), 3, 10, 2), fill(ten(), -1, 5, 0)); #=> 10 -11 -6 -1
println(fill(ten(), 5, 5, 100), fill(ten(), 7, -7, 0), fill(ten(), -5, 5, 5)); #=> 0 0 10

# Sums that wrap round.
global most: int = 9223372036854775807;
println(fill(ten(), most - 3, most, 3 - most), fill(ten(), most - 3, most, most), fill(ten(), 0, most, 2)); #=> 3 -1 -9
println(fill(ten(), -most - 1, -most + 3, -most - 1), fill(ten(), 1, 3, most)); #=> 4 -1

def strided(xs: [int], rows: int, columns: int, stride: int): int {
  passes = 0;
  try { for i in 0..rows { for j in 0..columns { xs[i * stride + j] += 1; passes += 1 } }; passes } catch e { -1 - passes }
};
println(strided(ten(), 2, 5, 5), strided(ten(), 3, 4, 4), strided(ten(), 2, 2, -1), strided(ten(), 9, 0, 100)); #=> 10 -11 -3 0
println(strided(ten(), 5, 1, 4611686018427387904), strided(ten(), 4294967297, 1, 4294967296)); #=> -2 -2

def falling(xs: [int], from: int, to: int): int {
  var i = from, n: int = 0;
  try { while i > to { xs[i] = xs[i - 1]; i -= 1; n += 1 }; n } catch e { -1 }
};
println(falling(ten(), 9, 0), falling(ten(), 10, 0), falling(ten(), 9, -1)); #=> 9 -1 -1

def triangle(m: [int, 2], n: int): int {
  passes = 0;
  try { for i in 0..n { for j in 0..i + 1 { m[j, i - j] = 1; passes += 1 } }; sum(m) } catch e { -1 - passes }
};
println(triangle(zeros[int](4, 4), 4), triangle(zeros[int](4, 3), 4), triangle(zeros[int](3, 4), 4)); #=> 10 -7 -10

# What a check depends on may change in the loop, by another name.
struct Bag { count: int, items: [int] };
def shrinking(a: *Bag, b: *Bag): int {
  passes = 0;
  try { for i in 0..4 { a.items[i] = 1; passes += 1; b.items = b.items[0..2] }; passes } catch e { -1 - passes }
};
def moving(xs: [int], at: [int]): int {
  passes = 0;
  try { for i in 0..4 { xs[i] = 50; xs[at[0]] = 9; passes += 1 }; passes } catch e { -1 - passes }
};
var a = &Bag{items: ten()}, b = &Bag{items: ten()} in println(shrinking(a, b), shrinking(a, a)); #=> 4 -3
var xs = ten() in println(moving(ten(), [int(9)]), moving(xs, xs[2..3])); #=> 4 -3

# Loads that only the loop's own course makes safe.
def viaNil(p: *Bag, n: int): int { var t: int = 0; for i in 0..n { t += p.items[i] }; t };
def unlessNil(p: *Bag, n: int): int { var t: int = 0; for i in 0..n { t += table[i]; if p != nil then t += p.items[i] }; t };
def row(rows: [[int]], r: int, n: int): int {
  var t: int = 0;
  for i in 0..n { if table[i] > 2 then return t; if table[i] < 0 then t += rows[r][i]; t += table[i] };
  t
};
def inner(rows: [[int]], n: int, m: int): int { var t: int = 0; for i in 0..n { t += table[i]; for j in 0..m { t += rows[0][j] } }; t };
println(viaNil(nil, opaque(0)), try viaNil(nil, opaque(1)) catch e { -1 }, unlessNil(nil, opaque(4))); #=> 0 -1 10
println(row(none, opaque(1000000000), opaque(4)), inner(none, opaque(4), opaque(0)), inner([table], opaque(2), opaque(4))); #=> 3 10 23

# Guards that seem to follow from others.
def next(xs: [int]): int { var t: int = 0; for i in 0..len(xs) { t += xs[i + 1] }; t };
def last(xs: [int]): int { var t: int = 0; for i in 0..len(xs) { t += xs[i - 1] }; t };
def below(xs: [int], i: int): int if i < len(xs) then xs[i] else 0;
def upTo(xs: [int], i: int): int if i >= 0 && i <= len(xs) then xs[i] else 0;
def either(xs: [int], i: int): int if i >= 0 || i < len(xs) then xs[i] else 0;
println(try next(table) catch e { -1 }, try last(table) catch e { -1 }, try below(table, opaque(-1)) catch e { -1 }); #=> -1 -1 -1
println(try upTo(table, opaque(4)) catch e { -1 }, try either(table, opaque(4)) catch e { -1 }); #=> -1 -1

# What is kept in a register is in memory by the time that an error is caught.
def total(into: [int], xs: [int], at: [int]): void for i in 0..len(at) { into[0] += 1; into[1] += xs[at[i]] };
var into = [int(0), 0] in { try total(into, table, [int(0), 3, 4, 1]) catch e { }; println(into[0], into[1]) }; #=> 3 5
def skipping(xs: [int], n: int): int {
  xs[0] = 1;
  for i in 0..n { if i == 2 { xs[0] = 7; break } };
  xs[0]
};
println(skipping(ten(), opaque(2)), skipping(ten(), opaque(3))); #=> 1 7

# A while counts only so long as its stride has the right sign and nothing wraps.
def stepping(xs: [int], from: int, last: int, by: int): int {
  var i = from;
  passes = 0;
  try { while i <= last { xs[i] += 1; i += by; passes += 1 }; passes } catch e { -1 - passes }
};
println(stepping(ten(), 0, 9, 1), stepping(ten(), 1, 10, 4), stepping(ten(), 0, 10, 5), stepping(ten(), 3, 9, -1)); #=> 10 3 -3 -5
println(stepping(ten(), 1, 9, most), stepping(ten(), 8, most, 1), stepping(ten(), 4, 3, 1)); #=> -2 -3 0
def down(xs: [int], from: int, last: int): int {
  var i = from;
  try { while i >= last { xs[i] = xs[i - last] + 1; i -= 1 }; i } catch e { -100 }
};
println(down(ten(), 9, 2), down(ten(), 9, 0), down(ten(), 9, -1), down(ten(), 10, 2), down(ten(), 9, -most - 1)); #=> 1 -1 -100 -100 -100
def multiples(xs: [int], n: int): int {
  try { for i in 1..n { var j = i; while j <= n { xs[j] += 1; j += i } }; sum(xs) } catch e { -sum(xs) }
};
println(multiples(ten(), opaque(9)), multiples(ten(), opaque(10))); #=> 22 -9
