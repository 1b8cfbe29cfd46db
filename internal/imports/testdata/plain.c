#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct { double x, y; } Point;
struct Mixed { int8_t small; float f; int64_t big; };
typedef struct { Point low, high; } Box;
enum Color { Red, Green = 5, Blue, Below = -3 };
union Number { double real; uint64_t bits; float halves[2]; struct { uint8_t first, second; }; };
struct Flags { char tag; unsigned mode : 3; int delta : 5; bool on : 1; uint64_t wide : 40; };
struct __attribute__((packed)) Packed { char c; int32_t n; double d; };
struct Record { char name[8]; int16_t grid[2][3]; Point corners[2]; const char *label; int in; };
struct Node { struct Node *next; int value; };
struct Large { int64_t words[100]; };
struct Hidden;
struct Table { int (*apply)(int); int calls; };

int counter = 40;
const char *greeting = "hello";
const int limit = 7;
Point origin = {1, 2};
int16_t squares[4] = {0, 1, 4, 9};
_Thread_local int each;

int bump(void) { return ++counter; }
Point middle(Point a, Point b) { return (Point){(a.x + b.x) / 2, (a.y + b.y) / 2}; }
Box grow(Box b, double by) { return (Box){{b.low.x - by, b.low.y - by}, {b.high.x + by, b.high.y + by}}; }
struct Mixed twice(struct Mixed m) { return (struct Mixed){m.small * 2, m.f * 2, m.big * 2}; }
enum Color after(enum Color c) { return c + 1; }
union Number negated(union Number n) { n.real = -n.real; return n; }
struct Flags flipped(struct Flags f) { f.mode = ~f.mode; f.delta = -f.delta; f.on = !f.on; f.wide++; return f; }
struct Packed repacked(struct Packed p) { p.c++; p.n++; p.d++; return p; }
int gridSum(const struct Record *r) { int sum = r->in; for (int i = 0; i < 6; i++) sum += r->grid[i / 3][i % 3]; return sum; }
void shift(Point *p, double by) { p->x += by; }
double total(const double *xs, size_t n) { double sum = 0; while (n--) sum += xs[n]; return sum; }
int length(const struct Node *n) { return n ? n->value + length(n->next) : 0; }
struct Large counted(int64_t from) { struct Large l; for (int i = 0; i < 100; i++) l.words[i] = from + i; return l; }
int64_t lastOf(struct Large l) { return l.words[99]++; }
int8_t narrowest(int8_t a, uint8_t b, int16_t c, bool d) { return a + b + c + d; }
char *copied(const char *text) { return strdup(text); }
void release(void *p) { free(p); }
Point *same(Point *p) { return p; }

int openHidden(struct Hidden **out) { *out = (struct Hidden *)&counter; return 1; }
int peekHidden(struct Hidden *h) { return *(int *)h; }
size_t joinedLength(char *const argv[]) { return *argv ? strlen(*argv) + joinedLength(argv + 1) : 0; }
const char **words(void) { static const char *all[] = {"a", "bc"}; return all; }

void reverse(Point **ps, int n) { for (int i = 0; i < n / 2; i++) { Point *p = ps[i]; ps[i] = ps[n - 1 - i]; ps[n - 1 - i] = p; } }
void exchange(Point **a, Point **b) { Point *p = *a; *a = *b; *b = p; }
long parsed(const char *text, char **rest) { return strtol(text, rest, 10); }
char *advanced(char **cursor) { return (*cursor)++; }
char *second(char **texts) { return texts[1]; }
struct Node *newNode(int value) { struct Node *n = calloc(1, sizeof *n); n->value = value; return n; }
struct Node *itself(struct Node *n) { return n; }
void *room(size_t size) { return calloc(1, size); }
int summed(int (*f)(int), int n) { int sum = 0; for (int i = 0; i < n; i++) sum += f(i); return sum; }
void named(const char *name, ...) { va_list list; va_start(list, name); strcpy(va_arg(list, char *), name); va_end(list); }
struct Odd { int dollar$0; long size; char rest[]; } odd = {1, 2};
int max = 3;

double mixed(const char *kinds, ...) {
  va_list list;
  va_start(list, kinds);
  double sum = 0;
  for (; *kinds; kinds++) sum += *kinds == 'i' ? va_arg(list, int) : *kinds == 'd' ? va_arg(list, double) : strlen(va_arg(list, const char *));
  va_end(list);
  return sum;
}

Point mapped(Point p, Point (*f)(Point, int)) { return f(f(p, 1), 2); }
int repeated(int n, void (*f)(const char *)) { for (int i = 0; i < n; i++) f("again"); return n; }
static int (*kept)(int);
void keep(int (*f)(int)) { kept = f; }
int callKept(int n) { return kept(n); }
int useTable(struct Table *t, int n) { t->calls++; return t->apply(n); }
static int tripled(int n) { return 3 * n; }
int (*tripler(void))(int) { return tripled; }

long double extended(long double x) { return x; }
