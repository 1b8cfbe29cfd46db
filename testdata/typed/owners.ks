# Counts that are left out, and blocks that stay off the heap. Each would show as a wrong value, or under valgrind.

struct Counter { n: int, scale: double };
def (c: *Counter) next(): int { c.n += 1; c.n };
def counted(n: int): int { var t: int = 0; for i in 0..n { var c = Counter{n: i}; t += c.next() * c.next() }; t };
println(counted(4)); #=> 40

def lookUp(i: int): int { var t = [int(5), 6, 7]; t[1] = i; t[i] };
def fresh(n: int): int { var t: int = 0; for i in 0..n { var z = zeros[int](4); z[i % 4] += i; t += sum(z) }; t };
def corner(i: int): int { var m = zeros[int](2, 3); m[1, i] = 4; m[0, 2] = 1; m[1, 2] + m[1][0] * 10 + m[0, 2] * 100 };
println(lookUp(0), lookUp(1), lookUp(2), try lookUp(3) catch e { -1 }, fresh(9), corner(0), corner(2)); #=> 5 1 7 -1 36 140 104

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
println(ping(3000000) > 0); #=> true
