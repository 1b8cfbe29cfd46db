// Calls the functions of guarded.mlir, and says why each traps.
#include "context.h"
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef void function(long);
function recurse, huge_frame, huge_alloca, spin, spin_by_tail_call, spin_irreducibly;

static jmp_buf back;
void trap(void) { longjmp(back, 1); }
static struct context block = {0, trap};
static void stop(int signal) { block.limit = -1; }

int main(void) {
  static function *const functions[] = {recurse, huge_frame, huge_alloca, spin, spin_by_tail_call, spin_irreducibly};
  signal(SIGALRM, stop);
  for (volatile int i = 0; i < 6; i++) {
    context = &block;
    block.limit = (unsigned long)__builtin_frame_address(0) - 1024;
    if (i == 3) stop(0); // A debugger can step to this trap.
    if (i > 3) ualarm(10000, 0);
    if (!setjmp(back)) functions[i](-4096);
    printf(block.limit == -1 ? "stopped " : "overflow ");
  }
  exit(0);
}
