// Runs a random program, whose main is called entry.
#include "context.h"
#include <stdio.h>
#include <stdlib.h>

static struct context block = {0, abort};

void entry(void);
void printI64(long x) { printf("%ld", x); }
void printNewline(void) { putchar('\n'); }

int main(void) {
  context = &block;
  entry();
  exit(0);
}
