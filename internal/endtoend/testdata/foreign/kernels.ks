extern first(s: string): u8;
global a = zeros(2, 3);

println(half(3), pick(true, -2, 3), pick(false, -2, 3), first("\xff"));   #=> 1.5 -2 3 255
println(square(vec[float, 8](3)));                                        #=> [9 9 9 9 9 9 9 9]
fill(a, 1); fill(a[0..2, 1..2], 2); a[1, 2] = 3;
println(a, turned(a[0..2, 1..3]), turned(zeros(0, 2)));                   #=> [[1 2 1] [1 2 3]] [[2 2] [1 3]] [[] []]
println(corner(a[0..2, 1..3]));                                           #=> 3
try corner(zeros(2, 2)) catch e { println(e); 0 };                        #=> stride 0 of argument 0 of 'corner' must be 3, but is 2
println(table(), table(), flags(2));                                      #=> [2 3 5] [2 3 5] [true true]
var xs: [int] = [1, 2], f = marked in println(f(xs), xs);                 #=> [-1 2] [1 2]
println(sum(zeros[i16](2, 2, 1) + 4));                                    #=> [[[8] [8]] [[8] [8]]]
