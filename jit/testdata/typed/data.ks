struct Point { x, y };
struct Item { name: string, flag: bool, size: i16, at: Point };
def (p: *Point) move(dx) p.x += dx;
def binary+ (a: Point, b: Point): Point Point{a.x + b.x, a.y + b.y};
def binary* (a: Point, k: double): Point Point{a.x * k, a.y * k};
def unary- (a: Point): Point a * -1;
def failure(f: func()): string try { f(); "no error" } catch e e;

var p = Point{1, 2}, q = p in { p.move(5); q.y = 9; println(p, q, -(p + q * 2), p == Point{6, 2}, p != p) };
#=> {6 2} {1 9} {-8 -20} true false

var items = [Item]{{name: "a", size: -3}, {name: "b", flag: true, at: {1, 2}}} in {
  items[0].at.move(4);
  items[1].name += "c";
  var kept = &items[1].at;
  items = [Item]{};
  println(items, *kept)
};  #=> [] {1 2}

# Arrays share their elements, and appending never changes what another sees.
var a = [int]{1, 2, 3}, b = a[0..2] in { b[0] = 7; b = append(b, 8, 9); b[1] = 0; println(a, b, a[1:], a[..0]) };
#=> [7 2 3] [7 0 8 9] [2 3] []

struct Stack[T] { items: [T] };
def (s: *Stack[T]) push(x: T): void s.items = append(s.items, x);
def (s: *Stack[T]) pop(): T { var top = s.items[len(s.items) - 1]; s.items = s.items[..len(s.items) - 1]; top };
var s = Stack[string]{} in {
  for i in 0..200000 { s.push(string(i)); s.push("x"); s.pop() };
  println(len(s.items), s.pop(), failure(def() { var empty: Stack[int]; empty.pop(); }))
};  #=> 200000 199999 index -1 is out of range for length 0

var m = map[string][int]{"b": [1], "a": [2, 3]} in {
  m["b"] = append(m["b"], 4); m["c"] = []; m["a"][0] += 10; delete(m, "c");
  println(m, len(m), has(m, "c"), keys(m), failure(def() { m["z"]; }))
};  #=> map[b:[1 4] a:[12 3]] 2 false [b a] the map has no key 'z'

var squares = map[Point]int{}, seen: int = 0 in {
  for i in 0..1000 { squares[Point{double(i), -0.0}] = i * i };
  for key, value in squares { seen += 1; delete(squares, key); if key.y == 0 then squares[Point{key.x, 1}] = value };
  println(seen, len(squares))
};  #=> 2000 0

var s = "héllo\n" in println(len(s), s[0], s[3..6], s < "hi", s == "héllo" + "\n", quote(s), string(bytes("ab")), string([1.5]));
#=> 7 104 llo false true "héllo\n" ab [1.5]

# What is borrowed stays alive while the place that it came from is overwritten.
global names = [string(1), string(2)];
def spoil(s: string): string { names[0] = "other"; names = [string]{}; s + "!" };
println(spoil(names[0]));  #=> 1!
var s = string(12) in println(s + { s = "x"; s }, s);  #=> 12x x

struct Tree { left: *Tree, right: *Tree, key: int };
def insert(t: *Tree, key: int): *Tree {
  if t == nil then return &Tree{key: key};
  if key < t.key then t.left = insert(t.left, key) else t.right = insert(t.right, key);
  t
};
var t: *Tree in { for k in [int]{2, 1, 3} { t = insert(t, k) }; println(t, failure(def() t.left.left.key += 1)) };
#=> &{&{<nil> <nil> 1} &{<nil> <nil> 3} 2} the pointer is nil

# A long list is freed without deep recursion, and cycles are collected.
var list: *Tree in { for i in 0..500000 { list = &Tree{left: list} } };
for i in 0..2000 { var a = &Tree{}, b = &Tree{left: a}; a.right = b; if i == 0 then println(a) };  #=> &{<nil> &{... <nil> 0} 0}
struct Node { children: [Node], payload: [double] };
for i in 0..300 { var n = Node{[Node{}], zeros(20000)}; n.children[0] = n };

def counter(): func(): int { var n: int = 0; def(): int { n += 1; n } };
def mapped[T, U](xs: [T], f: func(T): U): [U] { var out: [U]; for x in xs { out = append(out, f(x)) }; out };
var next = counter(), suffix = string(0) in println(next(), next(), counter()(), mapped([1, 4], sqrt), mapped([1, 2], def(x) string(x) + suffix));
#=> 1 2 1 [1 2] [10 20]
var fact: func(int): int in { fact = def(n) if n == 0 then 1 else n * fact(n - 1); println(fact(10)) };  #=> 3628800

# Also on the way to a throw.
def lastWords(): void { var s = names[0]; if len(s) > 0 then throw spoil("") + string(34) + s };
names = [string(56)];
try lastWords() catch e println(e);  #=> !3456
