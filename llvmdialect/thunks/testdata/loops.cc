// With CALLEES, some small functions. Without it, loops that call them, as those of loops.mlir do.
struct Point { double x, y; };
struct Mixed { int count; short step; float weight; };

extern "C" {
#ifdef CALLEES
long plus(long a, int b) { return a + b; }
Point add(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
Mixed bump(Mixed m) { return {m.count + m.step, m.step, m.weight}; }
#else
long plus(long, int);
Point add(Point, Point);
Mixed bump(Mixed);

double scalars(long n) {
  long sum = 0;
  for (long i = 0; i < n; i++) sum = plus(sum, 1);
  return sum;
}

double points(long n) {
  Point p = {0, 0};
  for (long i = 0; i < n; i++) p = add(p, {1, 2});
  return p.y - p.x;
}

double mixed(long n) {
  int count = 0;
  for (long i = 0; i < n; i++) count = bump({count, 1, 0.5f}).count;
  return count;
}

double catching(long n) {
  long sum = 0;
  for (long i = 0; i < n; i++) {
    try { sum = plus(sum, 1); } catch (...) { sum = -1; }
  }
  return sum;
}
#endif
}
