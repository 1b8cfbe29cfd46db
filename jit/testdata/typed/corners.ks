# Where one part of the language meets another.

struct Cell { value: int };

# The first store of a pointer starts the collector, here while a copy is half made in memory that has held numbers.
def scribble(n: int): int { var all = zeros[int](n); fill(all, 12345678); len(string(all)) };
scribble(8);
println(clone([&Cell{1}, &Cell{2}, &Cell{3}, &Cell{4}])[3].value);  #=> 4

# Any expression may give a generic its function.
def applied[T, U](x: T, f: func(T): U): U f(x);
def composed[A, B, C](f: func(A): B, g: func(B): C): func(A): C def(x: A): C g(f(x));
def adder[T](k: T): func(T): T def(x) x + k;
def up(x) x + 1;
def down(x) x - 1;
applied(1, if 0 then up else down);
println(applied(1, composed(up, up)), applied(1, adder(3)), applied(1, if 0 then up else down), applied(1, var f = up in f));  #=> 3 4 0 2

def cell(): *Cell &Cell{};
println(cell() == cell(), &Cell{} != &Cell{}, var p = cell() in p == p, var p = cell() in p == { p = nil; cell() });  #=> false true true false

struct Family { kids: [Family] };
var own = [Family{}] in {
  own[0].kids = own;
  own[0].kids[0].kids = append(own[0].kids[0].kids, Family{}, Family{});
  println(len(own[0].kids))  #=> 3
};

# An operation on an array makes a new one, even if it changes no element.
var xs = [1, 2], bytes = [u8]{1} in { double(xs)[0] = 9; abs(bytes)[0] = 9; println(xs, bytes) };  #=> [1 2] [1]

# A program's operators have no part in what the language does for it.
def unary!(b: bool): bool b;
def binary>= (a: int, b: int): bool false;
def binary+ [T](a: T, b: T): T b;
var ns: [int] in { ns = append(ns, 1, 2); for k, v in map[int]int{3: 4} { println(ns, k, v) } };  #=> [1 2] 3 4
