def failure(f: func()): string try { f(); "no error" } catch e e;

var xs = [3, nan, -1, inf, 2], words = fields("pear fig apple") in { sort(xs); sort(words); println(xs, words) };
#=> [nan -1 2 3 inf] [apple fig pear]
var words = fields("pear fig apple"), copied = clone(words) in {
  sortBy(words, def(a, b) len(a) < len(b));
  reverse(copied);
  fill(copied[..1], "x");
  println(words, concat(copied, words[..1]), indexOf(words, "pear"), indexOf(words, "x"))
};  #=> [fig pear apple] [x fig pear fig] 1 -1

struct Card { rank: i8, suit: string };
def binary< (a: Card, b: Card): bool a.rank < b.rank;
var hand = [Card]{{9, "c"}, {2, "h"}, {5, "s"}} in { sort(hand); println(hand) };  #=> [{2 h} {5 s} {9 c}]

# However a comparison behaves, the array keeps its elements.
def numbered(n: int): [string] { var all: [string]; for i in 0..n { all = append(all, string(i)) }; shuffle(all); all };
def total(all: [string]): int { var n: int = 0; for s in all { n += int(s) }; n };
var all = numbered(300), calls: int = 0 in {
  sortBy(all, def(a, b) random() < 0.5);
  sortBy(all, def(a, b) { calls += 1; calls != 2 });
  println(failure(def() sortBy(all, def(a, b) if a == "7" then throw "seven" else a < b)), total(all));  #=> seven 44850
  sortBy(all, def(a, b) { fill(all[..2], a + ""); a < b })
};

var m = reshape([int]{1, 2, 3, 4, 5, 6}, 2, 3) in println(m, flatten(transpose(m)), flatten(m[.., 1..]), failure(def() { reshape([1], 2, 2); }));
#=> [[1 2 3] [4 5 6]] [1 4 2 5 3 6] [2 3 5 6] 1 elements cannot be 2 rows of 2

println(hypot(3, 4), tgamma(5), lgamma(1), log1p(1e-20), expm1(1e-20), clamp(7, 0, 5), clamp(int(-7), 0, 5));  #=> 5 24 0 1e-20 1e-20 5 0

# The first number is SplitMix64's, 0xe220a8397b1dcdaf, over 2^64.
seedRandom(0);
println(random(), randomInt(1), failure(def() { randomInt(0); }));  #=> 0.8833108082136426 0 there is no random number from 0 up to 0
var counts = zeros[int](3), squares = 0.0 in {
  for _ in 0..3000 { counts[randomInt(3)] += 1; squares += pow(randomNormal(), 2) };
  println(min(counts) > 900, abs(squares / 3000 - 1) < 0.1)
};  #=> true true

var start = clock() in println(clock() >= start, now() > 1.7e9, args(), argument(0, "none"));  #=> true true [] none
