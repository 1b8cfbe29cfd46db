# Where one part of the language meets another.

struct Cell { value: int };

# The first store of a pointer starts the collector, here while a copy is half made in memory that has held numbers.
def scribble(n: int): int { var all = zeros[int](n); fill(all, 12345678); len(string(all)) };
scribble(8);
println(clone([&Cell{1}, &Cell{2}, &Cell{3}, &Cell{4}])[3].value);  #=> 4
