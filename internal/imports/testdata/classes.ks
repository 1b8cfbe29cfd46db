import "./libclasses.so";

# Virtual calls, through a second base and through a virtual one
{ var s = Square(2); s.id += 1; *s.edge() = 5; println(s.area(), s.doubled(), idOf(s), Square_corners()) };  #=> 25 50 8 4
{ var n = newNamed(); println(n.name(), n.id); delete(n) };  #=> a square with a long name, of side 3 7
println(history());  #=> -square-shape-square-shape
{ var o = Otter(), s = asSwimmer(o); s.legs = 10; println(s.steps(2), o.steps(1), s.fins, o.shoes, o.legs) };  #=> 23 13 2 3 10

# Objects end in the reverse of their order, also when an exception passes.
def pass(how: i32): void { var a = Tracer('a'), b = made('b'); fail(how); Tracer('c') };
println(try { pass(0); "" } catch e e, history());  #=> too far +a+b+x+y-y-x-b-a
println(try { pass(1); "" } catch e e, len(history()));  #=> through a second base 16
println(try { pass(2); false } catch e contains(e, "int"), len(history()));  #=> true 16
println(try { var a = Tracer('a'); Tracer('!'); "" } catch e e, history());  #=> no such tracer +a-a
println(made('m').initial() == 'm', taken(Tracer('u')) == 'u', var t = Tracer('t') in taken(t) == 'T', history());  #=> true true true +m-m+u-u+t+T-T-t
{ var all = [Tracer('p')]; all = append(all, all[0]); println(history()); all = [] };  #=> +p
println(history());  #=> -p
{ var t = troop(); println(len(t.name), t.rest[1].initial() == '2', t.size) };  #=> 38 true 3
println(history());  #=> +l+1+2-2-1-l
{ var count: i32 = 0; { var c = Counting(&count); count = 10; println(c != nil) }; println(count) };
#=> true
#=> 11
println(try { failAfter(def() throw "first"); "" } catch e e, try { failAfter(def() {}); "" } catch e e);  #=> first too far

# Values, references and overloads
{ var p = Pair(1, 2).swapped(); p.scale(2); println(p) };  #=> {4 2}
println(kind(1), kind(1.0), kind("one"), kind(Pair(0, 0)) == Kind_Both, zoo_kind(len("")) == Whole);  #=> 0 1 2 true true
{ var n: i32 = 1, text = "hey"; increment(n); increment(&n); shout(text, repeat("!", 20)); println(n, len(text)) };  #=> 3 23
println(try { var none: *Square; string(none.area()) } catch e e);  #=> the pointer is nil
println(chosen(1), chosen(5000000000), chosen('c'), chosen(Both), chosen(Right), chosen(Side(1)), chosen(u32(1)));  #=> 1 2 4 5 6 6 7
{ var text = "old"; shout(text, { text = "new"; "!" }); println(text) };  #=> new!
{ var root = Tree(), f = filling(); *asPadded(&f) = Padded(); println(depthOf(root), depthOf(Tree(root)), f) };  #=> 0 1 {1 7}

# An object outlasts a call in tail position, and ends if its constructor has returned.
def guarded(f: func(): string): string { var t = Tracer('g'); f() };
def deeper(n: int): string { var t = Tracer('d'); if n == 0 then return history(); return deeper(n - 1) };
history();
println(guarded(def() history()), deeper(1), history());  #=> +g -g+d+d -d-d
println(try { Eager(def() throw "early"); "" } catch e e, history());  #=> early -eager
{ var c = crowded(), text = repeat("ab", 9); c.nothing = Empty{}; println(c.n, twice(), *itself(text)) };  #=> 77 {3} ababababababababab

# A destructor may call back a function that frees what is in use, or that closes a cycle while cycles are collected.
global texts = [string(1)];
def outlived(): string { var h = Hook(def() texts = [string(2)]), text = texts[0]; h = nil; text + "!" };
println(outlived(), texts);  #=> 1! [2]
struct Ring { next: *Ring, hook: *Hook, data: [u8] };
global rings: int = 0;
def ring(hook: *Hook): void { var r = &Ring{nil, hook, zeros[u8](1 << 20)}; r.next = r };
{ for i in 0..12 { ring(Hook(def() { rings += 1; if rings < 6 then ring(nil) })) }; println(rings >= 6) };  #=> true
{ var base: *Named = Square(1); println(base.id, len(base.name())) };  #=> 7 36
