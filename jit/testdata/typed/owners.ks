# Counts that are left out, and blocks that stay off the heap. Each would show as a wrong value, or under valgrind.

struct Counter { n: int, scale: double };
def (c: *Counter) next(): int { c.n += 1; c.n };
def counted(n: int): int { var t: int = 0; for i in 0..n { var c = Counter{n: i}; t += c.next() * c.next() }; t };
println(counted(4)); #=> 40

def lookUp(i: int): int { var t = [int(5), 6, 7]; t[1] = i; t[i] };
def fresh(n: int): int { var t: int = 0; for i in 0..n { var z = zeros[int](4); z[i % 4] += i; t += sum(z) }; t };
def corner(i: int): int { var m = zeros[int](2, 3); m[1, i] = 4; m[0, 2] = 1; m[1, 2] + m[1][0] * 10 + m[0, 2] * 100 };
println(lookUp(0), lookUp(1), lookUp(2), try lookUp(3) catch e { -1 }, fresh(9), corner(0), corner(2)); #=> 5 1 7 -1 36 140 104
def outside(which: int): int { var t = [int(5), 6]; if which == 0 then t[int(1) - 2] else if which == 1 then t[int(1) << 62] else t[1] };
for which in 0..3 { print(try outside(which) catch e { -1 }, " ") }; println("."); #=> -1 -1 6 .

# A block of the last pass is not that of this one.
def chained(n: int): int {
  var last = [int(0)];
  for i in 0..n { var now = [int(1)]; now[0] += last[0] + last[0]; last = now };
  last[0]
};
println(chained(5)); #=> 31

# What a block in registers owns is released, also on the way out.
struct Stack { items: [int] };
def (s: *Stack) push(x: int): void s.items = append(s.items, x);
def stacked(n: int, at: int): int { var s = Stack{}; for i in 0..n { s.push(i * i) }; s.items[at] };
println(stacked(20, 19), try stacked(3, 3) catch e { -1 }); #=> 361 -1

# A count must stay if the other reference goes while the block is in use.
struct Node { value: int, next: *Node };
def second(list: *Node): *Node list.next;
def cut(list: *Node): int { var n = second(list); list.next = nil; var other = &Node{value: 9}; list.next = other; n.value };
def peek(list: *Node, xs: [int]): int { var n = second(list); xs[n.value] };
var list = &Node{next: &Node{value: 1}} in println(peek(list, [int(3), 4]), cut(list), try peek(list, [int(3)]) catch e { -1 }); #=> 4 1 -1

# A tail call needs no stack, though an array would fit there.
def ping(n: int): int { var t = [int(1), 2, 3]; if n <= 0 then t[-n] else pong(n - t[n % 3]) };
def pong(n: int): int { var t = [int(1), 1]; ping(n - t[n & 1]) };
println(ping(300000) > 0); #=> true

# A walk needs no counts, unless it frees what it has passed.
def chain(n: int): *Node { var head: *Node; for i in 0..n { head = &Node{i, head} }; head };
def find(list: *Node, value: int): *Node { var n = list; while n != nil && n.value != value { n = n.next }; n };
def skip(n: int, count: int): int { var at = chain(n); for _ in 0..count { at = at.next }; at.value };
def odds(n: int): int {
  var at = chain(n), last: *Node, t: int = 0;
  while at != nil { if at.value % 2 == 1 { last = at; t += at.value }; if at.value == 2 then break; at = at.next };
  t * 10 + last.value
};
def reversed(list: *Node): *Node { var at = list, done: *Node; while at != nil { var next = at.next; at.next = done; done = at; at = next }; done };
var found = find(chain(5), 2) in { var other = chain(9); println(found.next.value, find(other, 77) == nil, reversed(other).next.value) }; #=> 1 true 1
println(skip(9, 0), skip(9, 8), try skip(9, 9) catch e { -1 }, try skip(9, 20) catch e { -1 }, odds(8), odds(2)); #=> 8 0 -1 -1 153 11

# Neither a long list nor a deep tree takes much stack to free.
struct Fork { left: *Fork, right: *Fork };
def comb(n: int): *Fork { var top: *Fork; for i in 0..n { top = if i % 7 == 0 then &Fork{&Fork{}, top} else &Fork{top, &Fork{}} }; top };
println(chain(20000).value, comb(20000) != nil); #=> 19999 true

# A function with no name that is inlined where it is made needs no block.
def each(xs: [int], f: func(int): int): void for i in 0..len(xs) { xs[i] = f(xs[i]) };
def scaled(xs: [int], by: [int], at: int): int { each(xs, def(x: int): int x * by[at]); sum(xs) };
println(scaled([int(1), 2], [int(5), 7], 1), try scaled([int(1)], [int(5)], 1) catch e { -1 }); #=> 21 -1
