# Square roots by Newton's method, checked against libm's.
extern printd(x);
extern fabs(x);
extern pow(x y);
extern sqrt(x);

def binary / 40 (a b) a * pow(b, 0 - 1);

# A call in tail position takes no stack, so this is a loop.
def improve(guess x)
  if fabs(guess * guess - x) < x * 1e-12 then guess
  else improve((guess + x / guess) * 0.5, x);

def root(x) improve(1, x);

printd(root(2));
printd(sqrt(2));
printd(root(1e10));
