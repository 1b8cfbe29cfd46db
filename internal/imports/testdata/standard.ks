import "./libstandard.so";

# What has no destructor in the library is ended as C++ would end it.
{ var tree = grown(3); println(tree.leaf.weight, living()) };  #=> 3 16
{ var leaf = newLeaf(5); println(leaf.weight, newLeaf(0) == nil, living()) };  #=> 5 true 1
{ var p = pooled(); delete(p); println(p.n, living()) };  #=> -1 0

println(scaled([1, 2], 1.5), scaled(zeros(0), 2), doubled(["ab", repeat("c", 9)]));  #=> [1.5 3] [] [abab cccccccccccccccccc]
{ var xs = [i32]{7}; pushOne(xs); println(xs, tail("a" + "bc"), setter("four"), setter("seventy"[..5])) };  #=> [7 1] bc 5 6
{
  var p = Person{name: repeat("a", 20), scores: [1, 2], age: 30};
  p.name = "Ann"; p.scores = append(p.scores, 3); fill(p.samples, 4);
  var more = append(p.samples, 5);
  println(summary(p), p.scores, more, summary(Person{}))
};  #=> Ann 37 [1 2 3] [4 4 4 5]  0

println(Fraction{1, 2} == Fraction{2, 4}, Fraction{1, 2} != Fraction{2, 4}, Fraction{1, 2} * Fraction{3, 4});  #=> true false {3 8}
{ sort(table); table[1..][0] = 9; var f = living; println(table, f()) };  #=> [1 9 3 4] 0
