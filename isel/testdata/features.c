// Calls the functions of features.mlir, and reads its globals.
#include <stdarg.h>
int printf(const char *, ...);

struct pair { long a, b; } swapped(long);
struct floats { double a, b; } second_replaced(double);
double through_four(float, signed char, double, long), horner(int, ...);
int extended(int);
long reuses_stack(long);
void say(double, const char *, ...);
extern short matrix[2][3];
extern float splat[5];
extern int padded[8];
extern long scattered[6], wide[2];
extern char untouched[1000000];
extern struct { char tag; void *pointers[2]; long square; double size; char text[3]; } record;

struct pair c_pair(long x) { return (struct pair){x + 1, x + 2}; }
struct floats c_floats(double x) { return (struct floats){x * 2, x * 3}; }
int c_unsigned(int a, int b) { return a + b; }
void c_print(const char *kinds, va_list *list) {
  for (; *kinds; kinds++)
    if (*kinds == 'i') printf(" %ld", va_arg(*list, long));
    else printf(" %g", va_arg(*list, double));
}

int main(void) {
  struct pair p = swapped(10);
  struct floats f = second_replaced(1.5);
  printf("results %ld %ld %g %g %g %d\nvariadic", p.a, p.b, f.a, f.b, through_four(0.5, -2, 8, 10), extended(0x1ffff));
  say(0, "ifififififififififif", 1L, .5, 2L, 1.5, 3L, 2.5, 4L, 3.5, 5L, 4.5, 6L, 5.5, 7L, 6.5, 8L, 7.5, 9L, 8.5, 10L, 9.5);
  printf(" %.0f\n", horner(10, 10, 1., 10, 2., 10, 3., 10, 4., 10, 5., 10, 6., 10, 7., 10, 8., 10, 9., -10, 1.));
  printf("stack %ld\n", reuses_stack(70001));
  volatile long address = (long)matrix;
  printf("globals %d %ld %g %d %d %ld %ld %ld %ld %ld %d\n", matrix[1][0], address % 64, splat[4], padded[4], padded[6],
         scattered[1], scattered[3], scattered[5], wide[0], wide[1], untouched[999999]);
  printf("record %d %d %d %ld %g %s\n", record.tag, *(short *)record.pointers[0], record.pointers[1] == c_pair, record.square, record.size, record.text);
}
