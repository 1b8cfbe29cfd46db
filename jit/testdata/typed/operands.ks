# A map never runs a program's operators, and a whole array is checked once no operand can change it.
struct Odd { n: int };
def binary!= (a: Odd, b: Odd): bool throw "not for maps";
def binary== (a: Odd, b: Odd): bool throw "not for maps";
var m = map[Odd]int{Odd{1}: 2} in { m[Odd{1}] += 1; println(m) };  #=> map[{1}:3]
var a = [int]{4, 6}, b = [int]{2, 3} in println(try string(a / b + { b[0] = 0; 1 }) catch e e);  #=> division by zero
var b = [1] in println(try string(int(b) + { b[0] = 1e30; 0 }) catch e e);  #=> cannot convert 1e+30 to int

global again: func(int);
var step = def(n: int) if n > 0 then again(n - 1) in { again = step; println(step(3000000)) };  #=> 0

# Temporaries that nest deeply share the work of releasing them.
def piece(n: int): string if n == 0 then throw "none" else string(n);
def nested(n: int): string
  piece(n) + (piece(n) + (piece(n) + (piece(n) + (piece(n) + (piece(n) + (piece(n) + (piece(n) + (piece(n) + (piece(n) + (piece(n) + (piece(n) + (piece(n) + (piece(n) + (piece(n) + (piece(n) + (piece(n) + (piece(n) + (piece(n) + (piece(n) + (piece(n) + (piece(n) + (piece(n) + (piece(n) + (piece(n) + (piece(n) + (piece(n) + (piece(n) + (piece(n) + (piece(n - 1))))))))))))))))))))))))))))));
println(len(nested(2)), try nested(1) catch e e);  #=> 30 none

# Not even a generic operator changes what the classic ones do to numbers.
def binary* [T](a: T, b: T): T b;
println(int(2) * 3, "a" * "b");  #=> 6 b
