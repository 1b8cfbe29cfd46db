// Runs each of PROGRAMS, RUNS times, on CELLS words from standard input, and writes
// its result and those words to standard output.
#include "context.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct context block = {0, abort};
static long words[1 + CELLS];

#define PROGRAM(type, name) type name(long *);
PROGRAMS
#undef PROGRAM

static const struct program {
  long (*as_long)(long *);
  double (*as_double)(long *);
} programs[] = {
#define PROGRAM(type, name) {.as_##type = name},
    PROGRAMS};

int main(void) {
  context = &block;
  for (int i = 0; fread(words + 1, 8, CELLS, stdin); i++) {
    const struct program *p = &programs[i / RUNS];
    if (p->as_long)
      words[0] = p->as_long(words + 1);
    else
      memcpy(words, &(double){p->as_double(words + 1)}, 8);
    fwrite(words, 8, 1 + CELLS, stdout);
  }
  exit(0);
}
