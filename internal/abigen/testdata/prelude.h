// The start of each batch. It needs no headers, so it compiles for any system.
#ifdef __cplusplus
extern "C" {
#define END }
#define ASSERT static_assert
#else
#define END
#define ASSERT _Static_assert
#define bool _Bool
#endif

#define LAYOUT(T, size, align) ASSERT(sizeof(T) == size && __alignof__(T) == align, #T);
#define OFFSET(T, member, offset) ASSERT(__builtin_offsetof(T, member) == offset, #T);
#define VALUE(name, bytes) char name[] __attribute__((aligned(64))) = bytes;

typedef void *Pointer;
typedef float Floats2 __attribute__((vector_size(8)));
typedef int Ints4 __attribute__((vector_size(16)));
#ifdef __aarch64__
typedef __fp16 Half;
#else
typedef _Float16 Half;
#endif

typedef struct { const char *value, *mask; int size; } Datum;

const Datum *datum(int number);
int printf(const char *, ...), fflush(void *);
void run(void);

static int checks, wrong;

const char *value_of(int number) { return datum(number)->value; }

__attribute__((noinline)) void check(int number, const void *got) {
  const Datum *d = datum(number);
  checks++;
  for (int i = 0; i < d->size; i++)
    if ((((const char *)got)[i] ^ d->value[i]) & d->mask[i]) wrong = number + 1;
}

// A line starts before its call does, so that a crash has a name.
void begin(long seed) {
  printf("%ld", seed);
  fflush(0);
  checks = wrong = 0;
}

void end(int first, int count) {
  if (wrong) printf(" has a wrong value #%d\n", wrong - first);
  else if (checks != count) printf(" has %d values, not %d\n", checks, count);
  else printf(" ok\n");
}

int main(void) { run(); }

