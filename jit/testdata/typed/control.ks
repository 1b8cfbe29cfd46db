def collatz(n: int): int {
  var steps: int = 0
  while n != 1 {
    if n % 2 == 0 { n /= 2 } else { n = 3 * n + 1 }
    steps += 1
  }
  steps
}
println(collatz(27));  #=> 111

def firstPair(xs: [int], total: int): string {
  for i, a in xs {
    var label = "at " + string(i);
    for b in xs[i + 1..] {
      var both = label + "!";
      if b < 0 then break;
      if b == 0 then continue;
      if a + b == total then return both + string(b)
    }
  };
  "none"
};
println(firstPair([1, 0, 4, 6, -1, 9], 10), firstPair([1, -1, 9], 10));  #=> at 2!6 none

for i: int = 3, i > 0, -1 in print(i, " ");
println();  #=> 3 2 1 

# Tail calls use no stack, whatever they pass and however they are made.
def isEven(n: int): bool n == 0 || isOdd(n - 1);
def isOdd(n: int): bool n != 0 && isEven(n - 1);
def ping(s: string, n: int, xs: [int]): string if n == 0 then s else pong(string(xs[0] + n % 7), n - 1, xs, 1, 2, 3);
def pong(s: string, n: int, xs: [int], a: int, b: int, c: int): string { var t = s + ""; return ping(t, n, xs) };
struct Step { next: func(Step, int): int };
def countDown(n: int) { if n > 0 then countDown(n - 1); };
def total(xs: [int], sofar: int): int if len(xs) == 0 then sofar else total(xs[1..], sofar + xs[0]);
global depth: int = 3000000;
println(isEven(depth), ping("", depth, [5]), countDown(depth), total(zeros[int](depth) + 1, 0));  #=> true 6 0 3000000
var step = Step{def(s, n) if n == 0 then 7 else s.next(s, n - 1)} in println(step.next(step, depth));  #=> 7

def risky(n: int): string {
  var a = string(n), b = a + "b", c = b + "c", d = c + "d", e = d + "e", f = e + "f", g = f + "g";
  if n == 1 then throw g;
  var h = g + "h", i = h + "i", j = i + "j", k = j + "k", l = k + "l", m = l + "m", o = m + "o";
  a = o;
  if n == 2 then throw a;
  [a][n]
};
for n in 0..4 { println(try risky(n) catch e "caught " + e) };
#=> 0bcdefghijklmo
#=> caught 1bcdefg
#=> caught 2bcdefghijklmo
#=> caught index 3 is out of range for length 1

var count: int = 0 in {
  try { for i in 0..10 { count += 1; try { if i == 4 then throw "inner" } catch e throw e + " again" } } catch e println(e, count)
};  #=> inner again 5

# With many values to release, the ways out share the work.
def crowded(n: int): string {
  var kept = "";
  for round in 0..4 {
    var a = string(round), b = a + "b", c = b + "c", d = c + "d", e = d + "e", f = e + "f", g = f + "g";
    if round == 0 then continue;
    var h = g + "h", i = h + "i", j = i + "j", k = j + "k", l = k + "l", m = l + "m", o = m + "o";
    kept += o[..2];
    if round == n then break;
    if round == n - 10 then return kept + o;
    if round == n - 20 then return crowded(11)
  };
  kept
};
println(crowded(2), crowded(12), crowded(23), crowded(9));  #=> 1b2b 1b2b2bcdefghijklmo 1b1bcdefghijklmo 1b2b3b
