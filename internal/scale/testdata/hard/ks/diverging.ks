# An inner loop that is long in only one iteration of 64, while the other lanes wait.
extern printd(x);
extern floor(x);
def binary : 1 (a b) b;

def settle(x steps) (for i = 0, i < steps in x = x * 0.999 + 0.001 * i) : x;

def run(count)
  var total = 0 in
    (for k = 0, k < count in
      total = total + settle(k, if k - 64 * floor(k * 0.015625) < 1 then 2000 else 2)) : total;

printd(run(2000000));
