// Calls the functions of program.mlir.
#include <math.h>
#include <stdio.h>

int from_c = 100;
extern long counter;
void variadic(void);
long bump(void);
int shared_sum(void);
double apply(double (*)(double), double), apply_last(double (*)(double), double);
double power(double, double);
float rest(float, float);
double nearest(double);
long big_frame(long), dynamic_frame(long), misalignment(void), count_down(long), join_cycle(long);

long tenth(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j) { return j; }

int main(void) {
  variadic();
  long first = bump();
  bump();
  printf("globals %ld %ld %d\n", first, counter, shared_sum());
  printf("indirect %g %g\n", apply(sqrt, 81), apply_last(sqrt, 9));
  printf("libm %g %g %g\n", power(2, 3), rest(7, 5), nearest(2.5));
  long dynamic = dynamic_frame(99);
  printf("frames %ld %ld %ld %ld\n", big_frame(12345), dynamic, misalignment(), dynamic_frame(77));
  long joined = join_cycle(2);
  printf("tail %ld %ld\n", count_down(10000001), joined);
}
