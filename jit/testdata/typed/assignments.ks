# An assignment has its value wherever one is used.
def countDown() { var n: int = 3; while (n -= 1) > 0 { print(n, " ") }; println("end") };
countDown();  #=> 2 1 end
{ var x: int = 1, ok = false; var y = (x = 5); println(y, x = 6, 1 + (x = 7), if (ok = true) then "yes" else "no") };  #=> 5 6 8 yes
{ var m = map[string]int{}, xs = [1]; println(m["a"] = 2, (m["a"] += 3) * 2, xs = append(xs, 2), m) };  #=> 2 10 [1 2] map[a:5]
def rename() { var s = "a"; s = "b" };
println(rename());  #=> 0

# The target is found after the value.
struct Node { left: int, right: int, name: string };
global nodes: [Node];
def build(depth: int): int {
  var me = len(nodes);
  nodes = append(nodes, Node{-1, -2, ""});
  if depth > 0 { nodes[me].left = build(depth - 1); nodes[me].right += build(depth - 1) + 2 };
  me
};
def count(i: int): int if i < 0 then 0 else 1 + count(nodes[i].left) + count(nodes[i].right);
println(count(build(4)), len(nodes));  #=> 31 31
def shrink(): string { nodes = nodes[..1]; "x" + string(len(nodes)) };
println(try nodes[5].name = shrink() catch e e);  #=> index 5 is out of range for length 1
{ var xs = [0, 0, 0], i: int = 0; xs[i] = double(i += 2); println(xs) };  #=> [2 0 0]
{ var vs = [vec[int, 2]{1, 2}]; vs[0][1] += { vs = [vec[int, 2]{5, 6}]; 10 }; println(vs[0][0], vs[0][1]) };  #=> 5 12

# A part of an array grows where it is, unless something else still sees the rest.
{
  var stack = ["a", "b", "c"];
  for i in 0..100000 { stack = append(stack[..len(stack) - 1], "d", "e") };
  var seen = stack;
  stack = append(stack[1..2], "f");
  println(len(seen), seen[..4], stack)
};  #=> 100003 [a b d d] [b f]

# Long literals are data.
{
  var table = [i16, 2]{{0, -1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, -32768},
    {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 32767}};
  var floats = [float]{-0, 0.1, -2.5, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 7};
  table[0, 2] += 1;
  println(table[0][..3], table[0, 31], table[1, 31], floats[..3], floats[63], len(floats))
};  #=> [0 -1 3] -32768 32767 [-0 0.1 -2.5] 7 64

# Past the first few, products share a kernel.
{ var a = [int, 2]{{1, 1}, {1, 0}}; println(a @ a @ a @ a @ a @ a @ a @ a @ a @ a @ transpose(a)) };  #=> [[144 89] [89 55]]

{
  var squares = map[int]string{-1: "1", 0: "0", 1: "1", 2: "4", 3: "9", 4: "16", 5: "25", 6: "36", 7: "49", 8: "64", 9: "81", 10: "100", 11: "121",
    12: "144", 13: "169", 14: "196", 15: "225", 16: "256", 17: "289", 18: "324", 19: "361", 20: "400", 21: "441", 22: "484", 23: "529", 24: "576",
    25: "625", 26: "676", 27: "729", 28: "784", 29: "841", 30: "900", 31: "961", 32: "1024", 33: "1089", 34: "1156", 35: "1225", 36: "1296", 37: "1369",
    38: "1444", 39: "1521", 40: "1600", 41: "1681", 42: "1764", 43: "1849", 44: "1936", 45: "2025", 46: "2116", 47: "2209", 48: "2304", 49: "2401", 50: "2500",
    51: "2601", 52: "2704", 53: "2809", 54: "2916", 55: "3025", 56: "3136", 57: "3249", 58: "3364", 59: "3481", 60: "3600", 61: "3721", 62: "3844", 63: "3969", 0: "zero"};
  println(len(squares), squares[-1], squares[0], squares[63], quote("é\xff\xc3"))
};  #=> 65 1 zero 3969 "é\xff\xc3"
