extern printd(x); extern half(x); extern nothing(x);
def fill(table) table + 1;
printd(half(fill(2)) + nothing(1));   #=> 1.500000
