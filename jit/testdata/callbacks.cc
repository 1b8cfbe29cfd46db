// Each function here calls back with rubbish in the register where guarded code keeps its context.
#include <pthread.h>
#include <stdio.h>

#ifdef __aarch64__
#define CONTEXT "x27"
#else
#define CONTEXT "r15"
#endif

extern "C" {

#define SPOILING(call) ({ \
  register long spoilt asm(CONTEXT) = 0xbad; \
  asm volatile("" : "+r"(spoilt)); \
  __typeof__(call) result = call; \
  asm volatile("" : "+r"(spoilt)); \
  if (spoilt != 0xbad) __builtin_trap(); \
  result; \
})

long apply(long (*f)(long), long x) { return SPOILING(f(x)); }

long repeat(long (*f)(long), long count) {
  long x = 0;
  while (count--) x = SPOILING(f(x));
  return x;
}

typedef struct { long a[4]; } Four;

long spread(Four (*f)(long, long, long, long, long, long, long, long, long, long)) {
  Four four = SPOILING(f(1, 2, 3, 4, 5, 6, 7, 8, 9, 10));
  return four.a[0] * 100 + four.a[3];
}

long spread_further(long (*f)(int, ...)) { return SPOILING(f(12, 1l, 2l, 3l, 4l, 5l, 6l, 7l, 8l, 9l, 10l, 11l, 12l)); }

long use_stack(long megabytes) {
  volatile char room[1 << 20];
  for (unsigned i = 0; i < sizeof room; i += 1 << 16) room[i] = 1;
  return megabytes > 1 ? use_stack(megabytes - 1) + room[0] : 1;
}

static void *in_thread(void *f) { return (void *)apply((long (*)(long))f, 20); }

long apply_in_thread(void *f) {
  pthread_t thread;
  void *result;
  pthread_create(&thread, 0, in_thread, f);
  pthread_join(thread, &result);
  return (long)result;
}

static long (*last)(long);

void apply_on_closing(long (*f)(long)) { last = f; }

__attribute__((destructor)) static void closing(void) {
  if (last) dprintf(1, "closing %ld\n", apply(last, 6));
}

long refuse(long x) { throw x; }
}
