# Each of these once went wrong in a random or an edited program.

println([**int]{&&int(1), nil});  #=> [&&1 <nil>]

# The first pointer is still alive when the second is made.
var p = &int(1) in println(&int(8) == &int(2), p == { p = nil; &int(3) });  #=> false false

# What never has a value takes the type of the literals beside it.
def early(n: int): int 1 & (if n > 0 then return 5 else return 6);
println(early(1), try max(throw "a", 1) catch e 7);  #=> 5 7

def twice[T](f: func(T): T, x: T): T f(f(x));
def half(x) x / 2;
var halve = half in println(twice(if early(0) > 0 then halve else halve, 8));  #=> 2

def fromLoop(n: int): int { while n > 0 { if n == 3 then return early(n); n -= 1 }; 0 };
println(fromLoop(5));  #=> 5
