// The library that the programs beside it call. It says what happens to it in a log, which they print.
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <pthread.h>
#include <stdexcept>
#include <unwind.h>

static char text[4096], taken[4096];

extern "C" void say(const char *format, ...) {
  va_list rest;
  va_start(rest, format);
  size_t length = strlen(text);
  vsnprintf(text + length, sizeof text - length, format, rest);
  va_end(rest);
}

extern "C" const char *take_log() {
  snprintf(taken, sizeof taken, "%s\n", text + (text[0] == ' '));
  text[0] = 0;
  return taken;
}

// C.

struct Point { double x, y; };
struct Mixed { signed char tag; unsigned short count; float weight; int id; };
struct Big { long cells[5]; Point corner; };
struct __attribute__((packed)) Packed { char c; double d; };
struct Flags { unsigned low : 3; int middle : 7; bool on : 1; unsigned long wide : 40; };
union Number { float real; unsigned bits; unsigned char bytes[4]; };

extern "C" {
int counter = 41;
Point path[4] = {{1, 10}, {2, 20}, {3, 30}, {4, 40}};
int grid[3][4] = {{0, 1, 2, 3}, {4, 5, 6, 7}, {8, 9, 10, 11}};

int next() { return ++counter; }
int widen(signed char a, unsigned char b, short c, bool d) { return a + b + c + d; }
Point add(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
Mixed bump(Mixed m) { return {(signed char)(m.tag - 1), (unsigned short)(m.count + 1), m.weight * 2, m.id + 1}; }
Big reverse(Big b) {
  Big r = {{b.cells[4], b.cells[3], b.cells[2], b.cells[1], b.cells[0]}, {b.corner.y, b.corner.x}};
  *(volatile long *)&b.cells[0] = -1; // The caller's must not change.
  return r;
}
Packed halve(Packed p) { return {(char)(p.c + 1), p.d / 2}; }
Flags flip(Flags f) { return {7u - f.low, -f.middle, !f.on, f.wide + 1ul}; }
Number negate(Number n) { return {-n.real}; }
__complex__ double rotate(__complex__ double z) { return {-__imag__ z, __real__ z}; }
double total(const double *first, long count, long stride) {
  double sum = 0;
  for (long i = 0; i < count; i++) sum += first[i * stride];
  return sum;
}
double with_point(Point (*f)(Point, signed char)) { Point p = f({1.5, 2.5}, -3); return 100 * p.x + p.y; }
long with_big(Big (*f)(Big)) { Big b = f({{1, 2, 3, 4, 5}, {6, 7}}); return 100 * b.cells[4] + b.corner.y; }
long frame() { return (long)__builtin_frame_address(0); }
}

// C++.

struct Tracer {
  int id;
  Tracer *self;
  Tracer(int id);
  Tracer(const Tracer &other);
  ~Tracer();
};
Tracer::Tracer(int id) : id(id), self(this) {
  if (id < 0) throw std::invalid_argument("a negative id");
  say(" +%d", id);
}
Tracer::Tracer(const Tracer &other) : Tracer(other.id + 100) {}
Tracer::~Tracer() { say(self == this ? " -%d" : " moved %d", id); }

struct Named { virtual int name() { return 0; } long pad = 1; };
struct Sized { virtual int size() { return 0; } virtual int scaled(int) { return 0; } long factor = 2; };
struct Shared { virtual int count() { return 0; } long uses = 3; };
struct Box : Named, Sized, virtual Shared {
  int side = 7;
  int size() override { return side; }
  int scaled(int by) override { return side * by * factor; }
  int count() override { return side + uses; }
};
struct Crate : Box { long more[3] = {}; int count() override { return 1000 + side; } };

struct Tag { virtual ~Tag() {} long tag = 0; };
struct Second : Tag, std::runtime_error { Second() : runtime_error("through a second base") {} };
struct Through : Tag, virtual std::exception { const char *what() const noexcept override { return "through a virtual base"; } };
namespace geo { template <class T> struct Odd { Tracer held{9}; }; }
namespace { struct Local {}; }

extern "C" {
Tracer make_tracer(int id) { return Tracer(id); }
int id_of(Tracer t) { return t.self == &t ? t.id : -1; }
int with_tracer(Tracer (*f)(Tracer)) { return f(Tracer(5)).id; }
Box *box(int which) { static Box b; static Crate c; return which == 0 ? &b : which == 1 ? &c : nullptr; }

double fail(int how) {
  switch (how) {
  case 1: throw std::out_of_range("out of range");
  case 2: throw Second();
  case 3: throw Through();
  case 4: throw "a C string";
  case 5: throw 42;
  case 6: throw geo::Odd<int>();
  case 7: throw Local();
  case 8: throw (const char *)nullptr;
  case 9: std::rethrow_exception(std::make_exception_ptr(std::logic_error("thrown again")));
  case 10:
    static _Unwind_Exception alien;
    alien.exception_class = 1;
    alien.exception_cleanup = [](_Unwind_Reason_Code, _Unwind_Exception *) { say(" deleted"); };
    _Unwind_RaiseException(&alien);
  }
  return 2.5;
}
Big fail_big(int how) { fail(how); return {{1, 2, 3, 4, 5}, {6, 7}}; }
int is_handling() { return std::uncaught_exceptions() > 0 || std::current_exception(); }

void catch_from(void (*f)(int), int n) {
  try { f(n); say(" returned"); } catch (std::exception &e) { say(" caught: %s", e.what()); }
}

void cancel_self() { pthread_cancel(pthread_self()); pthread_testcancel(); }
void in_thread(void *(*f)(void *)) {
  pthread_t thread;
  void *result;
  pthread_create(&thread, nullptr, f, nullptr);
  pthread_join(thread, &result);
  say(result == PTHREAD_CANCELED ? " cancelled" : " returned");
}
}
