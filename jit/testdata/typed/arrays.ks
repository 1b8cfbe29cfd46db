def failure(f: func()): string try { f(); "no error" } catch e e;
def layer(w: [double, 2], x: [double, 2], b: double): [double, 2] w @ x + b;

global a = [double, 2]{{1, 2, 3}, {4, 5, 6}};
println(a + 1, -a * a, transpose(a), layer(a, transpose(a), 0.5));
#=> [[2 3 4] [5 6 7]] [[-1 -4 -9] [-16 -25 -36]] [[1 4] [2 5] [3 6]] [[14.5 32.5] [32.5 77.5]]
println(a @ [1, 0, 1], [1, 1] @ a, a[0] @ a[1], transpose(a) @ a[.., 1..2], a + a[0]);
#=> [4 10] [5 7 9] 32 [[22] [29] [36]] [[2 4 6] [5 7 9]]
println(sum(a), sum(a, 0), sum(a * a, 1), min(a), max(a - 1), max(a, 3), sum(a > 2), any(a > 5), all(a > 5), select(a > 2, a, 0));
#=> 21 [5 7 9] [14 77] 1 5 [[3 3 3] [4 5 6]] 4 true false [[0 0 3] [4 5 6]]
println(int(a) % 4, float(a[1]) / 2, sqrt(a[0] * a[0]), a == a + 0, a[0] != a[1], int(a[0]) << 2, a[0] >= 2);
#=> [[1 2 3] [0 1 2]] [2 2.5 3] [1 2 3] true true [4 8 12] [false true true]
var b = zeros(3, 4), part = b[1.., 1..] in { copy(part, a); part[0, 0] = 9; for row in b { row[0] = sum(row) }; println(b, dim(part, 0), len(b)) };
#=> [[0 0 0 0] [14 9 2 3] [15 4 5 6]] 2 3
println(failure(def() { a + transpose(a); }));     #=> the sizes of the arrays do not match: 3 and 2
println(failure(def() { a @ a; }));                #=> the sizes of the arrays do not match: 3 and 2
println(failure(def() { min(zeros(0)); }));        #=> an empty array has no least or greatest element
println(failure(def() { zeros(2, -1); }));         #=> an array cannot have the size -1
println(failure(def() { zeros(1 << 40, 1 << 40); }));  #=> the array is too large
println(failure(def() { 1 / int(a - 1); }));       #=> division by zero
println(failure(def() { u8(a * 100); }));          #=> cannot convert 300 to u8
println(failure(def() a[1, 3]));                   #=> index 3 is out of range for length 3
println(failure(def() { a[1, 2..1]; }));           #=> slice 2..1 is out of range for length 3

struct Particle { mass: float, velocity: vec[float, 4] };
var v = vec[float, 4]{1, 2, 3, 4}, ps = zeros[Particle](2), xs = zeros[int](6) in {
  ps[1].velocity = v * v + 1;
  ps[1].velocity[3] -= 7;
  copy(xs[1..5], int(v) << 1);
  println(ps[1], sum(v), max(v), v > 2, select(v > 2, v, 0), any(v > 3), xs, vec[int, 2](xs[2..4]) / 2, vec[i8, 3](7), v == v, len(v))
};  #=> {0 [2 5 10 10]} 10 4 [false false true true] [0 0 3 4] true [0 2 4 6 8 0] [2 3] [7 7 7] true 4

# A program's own names do not capture the calls that a kernel makes.
def malloc(n) n;
def free(what: string): string what;
global n: int = 0;
n = 300;
println(sum((zeros(n, n) + 1) @ transpose(zeros(n, n) + 2)), malloc(1), free("me"));  #=> 54000000 1 me
