extern printd(x); extern half(x); extern nothing(x); extern cbrt(x);
def fill(table) table + 1;
printd(half(fill(cbrt(8))) + nothing(1));   #=> 1.500000
