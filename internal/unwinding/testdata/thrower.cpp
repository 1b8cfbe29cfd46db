// What the programs of these tests call. It is always compiled by a C++ compiler.
#include <cstdio>
#include <stdexcept>
#include <string>

struct Problem { long code; };
inline long last_called; // Like the type info of Problem, it is defined on both sides.

extern "C" {

long limit = 7;

void note(const char *what, long n) { std::printf("%s %ld\n", what, n); }
void note_real(const char *what, double x) { std::printf("%s %.17g\n", what, x); }

// What it throws depends on the remainder of n by 8.
long risky(long n) {
  // A pad must find these as the unwinder restores them, not as they are here.
#if defined(__x86_64__)
  asm volatile("xor %%ebx, %%ebx; xor %%r12d, %%r12d; xor %%r13d, %%r13d; xor %%r14d, %%r14d; xor %%r15d, %%r15d" ::: "rbx", "r12", "r13", "r14", "r15");
#else
  asm volatile("mov x19, 0; mov x20, 0; mov x21, 0; mov x22, 0; mov x23, 0; mov x24, 0; mov x25, 0; mov x26, 0; mov x27, 0; movi d8, 0; movi d9, 0; movi d15, 0"
               ::: "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "d8", "d9", "d15");
#endif
  switch (n & 7) {
  case 1: throw std::runtime_error("failed at " + std::to_string(n));
  case 3: throw int(n);
  case 5: throw Problem{n};
  case 6: throw std::out_of_range("too far");
  }
  return 3 * n + 1;
}

long risky_wide(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, double x) {
  return risky(a) + b + 2 * c + 3 * d + 4 * e + 5 * f + 6 * g + 7 * h + 8 * i + 9 * j + long(x);
}

__int128 risky_huge(__int128 n) { return n * risky(long(n)); }
long call_back(long (*f)(long), long n) { return f(last_called = n) + 1; }
}
