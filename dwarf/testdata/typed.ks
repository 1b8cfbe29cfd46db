extern printd(x);
struct Point { x: double, y: double };
struct Node { name: string, at: Point, weights: [i16], next: *Node, alive: bool };
struct Layer { w: [double, 2], nodes: [*Node] };

global calls: int = 0;
global title = "first" + " light";
global board = zeros[i32](2, 2);

def (p: Point) stretch(by: double): Point {
  printd(by);
  Point{x: p.x * by, y: p.y * by}
};

def last[T](xs: [T]): T {
  printd(1);
  xs[len(xs) - 1]
};

def scalars(a: i8, b: u8, c: u32, d: u64, e: float, yes: bool, v: vec[float, 4]): bool {
  printd(2);
  println(a, b, c, d, e, yes, v);
  !yes
};

def composites(n: Node, words: [string], m: [double, 2], layer: Layer, ages: map[string]int, f: func(int): int, k) {
  printd(3);
  println(n.name, n.at, n.weights, n.next.name, n.alive, words, m, layer.w, len(layer.nodes), ages, f(1), k);
  k
};

def counter(step: int, label: string): func(int): int {
  var total: int = 100;
  def(more: int): int {
    total = total + step * more;
    printd(4);
    println(label, step, more);
    total
  }
};

def loops(xs: [int], start: Point) {
  var p = &start;
  for i, x in xs {
    printd(double(x));
    p.x = p.x + double(i * x)
  };
  start.x
};

def tour(one: int) {
  calls = calls + one;
  board[1, 0] = 7;
  var tail = &Node{name: "tail"};
  var head = Node{name: "headless"[0..3 + one], at: Point{x: 1.5, y: -2}, weights: [i16(one), -2, 3], next: tail, alive: one == 1};
  tail.next = tail;
  var whole = zeros[double](2, 2 + one);
  for i in 0..2 { for j in 0..3 { whole[i, j] = double(i * 3 + j) } };
  var f = counter(one + 1, title[0..4 + one]);
  scalars(i8(-one), u8(199 + one), u32(-one), u64(-one), float(one) / 2, one == 1, vec[float, 4]{float(one), 2, 3, 4});
  composites(head, ["ab", "cde"], whole, Layer{w: whole, nodes: [tail]}, map[string]int{"ann": 31}, f, double(one));
  composites(head, ["ab"], whole[0..2, 1..3], Layer{}, map[string]int{}, f, 2);
  println(head.at.stretch(double(one + 1)), last([one, 5]), last(["x"]), loops([one, 20], head.at), calls, board)
};

extern cbrt(x);
tour(int(cbrt(1)));
