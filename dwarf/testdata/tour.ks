extern printd(x); extern cbrt(x); extern narrow(n);
def binary : 1 (a b) b;

def scale(v by)
  cbrt(v) * by;

def sum(n step)
  var total = 0 in
    (for i = 1, i < n, step in
      total = total +
        scale(i * i * i, step)) :
    printd(total) :
    total + n + step;

def wide(a b c d e f g h i j k)
  if k < 1 then
    a
  else
    printd(j) + narrow(k - 1) + a + b + c + d + e + f + g + h + i + j + k;

def narrow(n)
  wide(1, 2, 3, 4, 5, 6, 7, 8, 9, n + 10, n);

def hide(x unused)
  var y = cbrt(x) in
    var x = y + 1 in
      printd(x) +
        x * y;

sum(cbrt(125), cbrt(8));
sum(cbrt(1), cbrt(1));
narrow(cbrt(8));
hide(cbrt(512), 7);
