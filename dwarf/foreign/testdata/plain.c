// Functions and variables that are exported in awkward ways.
#include <stdarg.h>

typedef struct { double x, y; } Point, *PointRef;
struct Node { int value; struct Node *next; };
struct List { struct Node *head; };
typedef struct { int fd; } *Stream;
struct Handle;
struct Secret;
struct Outer {
  struct { short row, column; } place;
  union { int whole; float real; };
  const char grid[2][3];
  unsigned low : 3, high : 9;
  long rest[];
};
enum Level { Low = -1, High = 7 };
enum { Big = 0xffffffffu } flags;
enum Local { Disputed = 1 } local;

struct { int verbose; } options;
int counter = 3;
const double table[4] = {1, 2, 3, 4};
_Thread_local int perThread;
long double wide;

double dot(Point a, PointRef b) { return a.x * b->x + a.y * b->y; }
int first(struct List *list) { return list->head->value; }
int peek(struct Outer *outer, enum Level level) { return outer->whole + level; }
struct Handle *pass(struct Handle *handle, struct Secret *secret) { return secret ? 0 : handle; }
_Bool narrow(signed char a, unsigned short b, char c, float d) { return a + b + c > d; }
int apply(int (*f)(int, const char *), int (*unknown)()) { return f(1, "") + unknown(); }
int format(const char *text, ...) { return *text; }
int formatList(const char *text, va_list list) { return *text + va_arg(list, int); }
Stream reopen(Stream s) { return s + 1; }
void nothing(void) {}
int noPrototype() { return 4; }
double oldStyle(x) float x; { return x; }
__int128 huge(void) { return 1; }
_Complex double rotate(_Complex double z) { return z; }
int setjmp(void *buffer) { return buffer != 0; }
static int unused(int x) { return x; }
__attribute__((visibility("hidden"))) int hidden(int x) { return unused(x); }

// At -O2, one is also inlined, and the other has a cold part.
int twice(int n, int ignored) { return 2 * n; }
__attribute__((cold, noinline)) void complain(int n) { counter = n; }
int split(int n) {
  if (n < 0) {
    complain(n);
    complain(n + counter);
    __builtin_trap();
  }
  return twice(n, 0);
}

// These have the same code.
long sameAsLong(long n) { return n; }
char *sameAsText(char *text) { return text; }

#ifdef __ELF__
static int inner(short n) { return n + counter; }
int renamed(short) __attribute__((alias("inner")));
extern int tally __attribute__((alias("counter")));
#endif
