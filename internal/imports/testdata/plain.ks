import "./libplain.so";

# Structs go by value, and one that Kaleidoscope would lay out alike is an ordinary struct.
println(middle(Point{0, 2}, Point{4, 4}), grow(Box{{0, 0}, {1, 1}}, 0.5), twice(Mixed{-3, 1.5, 1 << 40}));  #=> {2 3} {{-0.5 -0.5} {1.5 1.5}} {-6 3 2199023255552}
def (p: Point) norm() sqrt(p.x * p.x + p.y * p.y);
{ var p = Point{1, 4}; shift(&p, 2); println(p.norm(), p == Point{3, 4}, same(&Point{7, 8}).y) };  #=> 5 true 8
println(total([1, 2, 3], 3), var xs = zeros(5) + 2 in total(xs[1..], len(xs) - 1));  #=> 6 8
println(after(Green) == Blue, Below, narrowest(-100, 200, -90, true));  #=> true -3 11
println(try string(total([1], len("") - 1)) catch e e);  #=> the number -1 is out of range for its parameter

# Globals
counter += 1;
println(bump(), counter, greeting, limit, origin.y, squares, squares[3]);  #=> 42 42 hello 7 2 [0 1 4 9] 9
{ origin.x = 9; shift(&origin, 1); squares[0] = 5; greeting = "bye"; println(origin, squares[0], greeting) };  #=> {10 2} 5 bye

# Unions, bit-fields, packing and arrays
{ var n = negated(Number{real: 1}); n.second = 1; println(n.bits, n.halves[1], negated(Number{bits: 1 << 62}).real) };  #=> 13830554455654793472 -1.875 -2
{ var f = flipped(Flags{'x', 2, 7, false, 0xfffffffffe}); f.mode += 1; println(f, f.delta = 17) };  #=> {120 6 -7 true 1099511627775} -15
println(repacked(Packed{1, 2, 3}), [Packed{1, 2, 3}, Packed{4, 5, 6}][1].n);  #=> {2 3 4} 5
{
  var r = Record{name: "seven..", label: "fixed"}, j: int = 2;
  r.grid[1][j] = 30; r.grid[0, 1] += 4; r.corners[1].y = 2.5; r.in = 100; r.name[0] = 'S';
  shift(&r.corners[1], 1);
  println(gridSum(&r), r.name, r.label, r.corners, r.grid[1]);
  println(try { r.name = "too long"; "" } catch e e, "/", try string(r.grid[j][0]) catch e e)
};
#=> 134 Seven.. fixed [{0 0} {1 2.5}] [0 0 30]
#=> there is room for 7 bytes and a zero, not 8 / index 2 is out of range for length 2
{ var b = Node{nil, 2}, a = Node{&b, 1}; a.next.value = 20; println(length(&a), a.next.next == nil, b.value) };  #=> 21 true 20
{ var l = counted(5); println(l.words[99], lastOf(l), l.words[99], lastOf(Large{})) };  #=> 104 104 104 0

# Pointers
{ var text = copied("a" + string(1)); println(textAt(text), elements(text, 2)); release(text) };  #=> a1 [97 49]
{ var h: *Hidden; println(openHidden(&h), peekHidden(h), h) };  #=> 1 42 &Hidden
println(joinedLength(["ab", "cde"]), elements(words(), 2)[1].value);  #=> 5 bc
{ var n = Node{newNode(2), 1}; n.next.next = cast[Node](room(16)); println(length(&n), odd, max(max, 1)); release(n.next.next); release(n.next) };  #=> 3 {2 <pointer>} 3

# A pointer that C gives back keeps alive the argument that it leads into.
{ var ps = [&Point{1, 2}, &Point{3, 4}]; reverse(ps, 2); println(ps) };  #=> [&{3 4} &{1 2}]
{ var p = &Point{1, 2}, q = &Point{3, 4}; exchange(&p, &q); println(p, q) };  #=> &{3 4} &{1 2}
{ var rest: *u8; println(parsed(string(12) + "abc", &rest), textAt(rest), textAt(second(["a", "b"]))) };  #=> 12 abc b
{ var p = &bytes("abc")[0], first = advanced(&p); advanced(&p); println(*p, { p = nil; *first }) };  #=> 99 97

# A member is assigned in the order of any other place.
global flags = [Flags{}];
def grown(): u32 { for i in 0..100 { flags = append(flags, Flags{}) }; 2 };
{ var i: int = 0; flags[i].mode = { i += 1; grown() }; flags[{ i -= 1; i }].mode += grown(); println(i, flags[0].mode, flags[1].mode) };  #=> 0 4 0
{ var r = Record{}, j: int = 0; r.grid[1][j += 1] += { j = 0; 7 }; named("given", r.name); println(r.grid[1], r.name) };  #=> [0 7 0] given

println(mixed("idsdi", 1, 2.0, "abc", float(0.5), i8(-4)), mixed("dddddddddi", 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, true));  #=> 2.5 10

# Functions
def scaled(by: double): Point mapped(Point{1, 2}, def(p, n) Point{p.x * by, p.y + double(n)});
println(scaled(3));  #=> {9 5}
def nested(depth: int): int { var sum: int = 0; repeated(2, def(s) sum += if depth > 0 then nested(depth - 1) else len(s)); sum };
println(nested(3));  #=> 80
{ var calls: int = 0; println(try string(repeated(5, def(s) { calls += 1; throw s + "!" })) catch e e, calls) };  #=> again! 1
def negate(n: i32): i32 -n;
{ keep(negate); var t = Table{apply: def(n) n + 1}; println(callKept(4), useTable(&t, 1), t.apply(10), t.calls) };  #=> -4 2 11 1
{ var f = tripler(); keep(f); println(f(2), callKept(3)) };  #=> 6 9

# A local that is lent to the last call of a function outlasts that call.
def lastLength(n: i32): i32 { var node = Node{value: n}; length(&node) };
println(lastLength(counter));  #=> 42
def constant(k: i32, n: int): i32 summed(def(i) { if k == 1 then try { constant(100, 1 << 40); } catch e {}; k }, n);
println(constant(1, 3));  # A call whose later argument fails must leave the function of the call around it.  #=> 3
