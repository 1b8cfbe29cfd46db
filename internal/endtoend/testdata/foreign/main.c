#include <stdint.h>
#include <stdio.h>

double square(uint8_t i), mean(const double *xs, int64_t length);
void *newTally(void);
int64_t count(void *t, const char *name, int64_t length);

int main(void) {
  printf("%g %g %d\n", square(3), mean((double[]){1, 2, 6}, 3), (int)count(newTally(), "four", 4)); //=> 9 3 4
}
