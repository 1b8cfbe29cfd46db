# The sine and the cosine of one angle, for which C compilers call sincos.
extern printd(x);
extern sin(x);
extern cos(x);
def binary : 1 (a b) b;

def area(steps)
  var total = 0 in
    (for i = 0, i < steps in total = total + sin(i * 0.000001) * cos(i * 0.000001)) : total;

printd(area(10000000));
