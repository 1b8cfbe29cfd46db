#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef struct { uint8_t tag; float value; } Pair;

int64_t widened(int8_t a, uint8_t b, int16_t c, uint16_t d, bool e, uint32_t f, int64_t g, int8_t h, uint16_t i, int8_t j, float x) {
  return a + b + c + d + e + (int64_t)f + g + h + i + j + (int)x;
}
int8_t minusOne(void) { return -1; }
float total(const Pair *pairs, int64_t count) { return pairs[0].value + pairs[count - 1].value * pairs[count - 1].tag; }
Pair *pairAt(int64_t i) { static Pair pairs[] = {{1, 1}, {2, 3}}; return i < 2 ? pairs + i : NULL; }
const char *nameOf(int64_t i) { return i ? NULL : "zero"; }
void forget(void);
void interrupt(void) { forget(); }
int nameless(void) { return 0; }

void callC(int64_t), keep(const char *, int64_t, int32_t *, int64_t), recall(void), survive(void);
int8_t low(int64_t), lowFromC(void);
uint16_t lowUnsigned(int64_t);
bool isOdd(int64_t);
int64_t many(int8_t, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, int16_t, uint8_t);
Pair *swap(Pair *);
void *newNames(const char *, int64_t), renameTo(void *, const char *, int64_t);
int32_t *second(int32_t *, int64_t);
double square(uint8_t);

int main(void) {
  recall(); //=> [1] []
  callC(0x1234567f8f0); //=> 1252164492659 -1
  //=> 10 true zero 0
  printf("%d %d %d %d\n", low(0x1f0), lowUnsigned(-2), lowFromC(), isOdd(7)); //=> -16 65534 -1 1
  printf("%d %g\n", (int)many(-1, 10, 0, 0, 0, 0, 0, 100, -1000, 200), square(2)); //=> -691 4
  char name[] = "name";
  int32_t xs[] = {1, 2};
  keep(name, 3, xs, 2);
  printf("%d\n", xs[0]); //=> 5
  memset(name, 0, sizeof name), memset(xs, 0, sizeof xs);
  recall(); //=> [nam] [5 2]
  Pair p = {1, 2};
  printf("%d\n", swap(&p) == &p && p.tag == 2); //=> 1
  void *names = newNames(strcpy(name, "one"), 3);
  renameTo(names, strcpy(name, "two"), 3); //=> one
  renameTo(names, strcpy(name, "six"), 3); //=> two
  printf("%d\n", second(xs, 2) == xs + 1); //=> 1
  survive(); //=> 44 3
  return nameless();
}
