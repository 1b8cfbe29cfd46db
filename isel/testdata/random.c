// Runs each of PROGRAMS, RUNS times, on CELLS words from standard input, and writes
// its result and those words to standard output.
#include "context.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct context block = {0, abort};
static long words[1 + CELLS];

#define PROGRAM(type, name)                                          \
  for (int i = 0; i < RUNS && fread(words + 1, 8, CELLS, stdin); i++) { \
    type name(long *), result = name(words + 1);                     \
    memcpy(words, &result, 8);                                       \
    fwrite(words, 8, 1 + CELLS, stdout);                             \
  }

int main(void) {
  context = &block;
  PROGRAMS
  exit(0);
}
