// ksc compiles this by way of LLVM IR, and must print what clang's own code does.
#include <exception>
#include <stdexcept>

struct Problem { long code; };
inline long last_called; // Like the type info of Problem, it is defined on both sides.

extern "C" {
extern long limit;
void note(const char *what, long n) noexcept;
void note_real(const char *what, double x) noexcept;
long risky(long n);
long risky_wide(long, long, long, long, long, long, long, long, long, long, double);
__int128 risky_huge(__int128 n);
long call_back(long (*)(long), long);
}

#define APART static __attribute__((noinline))

struct Noisy {
  long id;
  ~Noisy() { note("destroy", id); }
};

struct Own : std::exception {
  long id;
  Own(long n) : id(n) {}
  ~Own() override { note("destroy own", id); }
  const char *what() const noexcept override { return "our own"; }
};

APART long by_type(long n) {
  try {
    return risky(n);
  } catch (const std::out_of_range &e) {
    note(e.what(), n);
  } catch (const std::exception &e) {
    note(e.what(), n);
  } catch (int i) {
    return -i;
  } catch (...) {
    note("something", n);
  }
  return 0;
}

APART long cleanups(long n) {
  Noisy a{1};
  long x = risky(n);
  Noisy b{x};
  long y = risky(n + 1);
  Noisy c{y};
  return x + y + risky(n + 2);
}

APART long nested(long n) {
  try {
    Noisy outer{n};
    try {
      Noisy inner{-n};
      return cleanups(n);
    } catch (int i) {
      note("again", i);
      throw;
    } catch (const Problem &p) {
      throw Own(p.code);
    }
  } catch (const std::exception &e) {
    note(e.what(), n);
    try {
      risky(n + 3);
    } catch (...) {
      note("in a handler", n);
    }
    return -1;
  }
}

// It has no pad, and uses the registers that calls preserve.
APART long passing(long n) {
  long a = risky(8 * n), b = risky(8 * a), c = risky(8 * b), d = risky(8 * c), e = risky(8 * d);
  return risky(n) + a * b + c * d + e * a + (b ^ c ^ d ^ e);
}

APART void crowded(long n) {
  long a = n, b = 2, c = 3, d = 5, e = 7, f = 11, g = 13, h = 17, i = 19, j = 23, k = 29, l = 31, m = 37, o = 41;
  double p = 0.5, q = 1.5, r = 2.5, s = n;
  for (long pass = 0; pass < n; pass++) {
    try {
      a += passing(pass), b ^= a, c += b >> 1, p += q * 0.25;
      d += risky(pass + a % 3), e ^= d, f += e & 1023, q += r / 8;
      g += risky_wide(pass + 4, a & 255, b & 255, c & 255, d & 255, e & 255, f & 255, h & 255, i & 255, j & 255, p), h ^= g, i += h & 77, r -= s / 16;
    } catch (int x) {
      j += x + (a & 7), k ^= d + j, s += p;
      continue;
    } catch (...) {
      l += b & 15, m ^= e + l, s -= q;
    }
    o += (k ^ m) & 255;
  }
  long all[] = {a, b, c, d, e, f, g, h, i, j, k, l, m, o};
  for (long x : all) note("value", x);
  note_real("reals", p + 2 * q + 3 * r + 4 * s);
}

// The pad is the head of a loop, or leads straight back to one.
APART long retry(long n, long scale) {
  for (;; n++) {
    try {
      return risky(n) + risky(n + 1) * (scale * scale + 3);
    } catch (...) {
    }
  }
}

APART long wide(long n) {
  __int128 kept = (__int128)n << 70 | n;
  try {
    kept += risky_huge(kept);
    kept += risky_huge(kept + 1);
  } catch (...) {
    kept = -kept;
  }
  return long(kept >> 64) ^ long(kept);
}

APART long on_the_stack(long n) {
  long *room = (long *)__builtin_alloca(8 * (n + 1));
  for (long i = 0; i <= n; i++) {
    try {
      room[i] = risky_wide(i, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10);
    } catch (...) {
      room[i] = -i;
    }
  }
  long sum = 0;
  for (long i = 0; i <= n; i++) sum = 3 * sum + room[i];
  return sum;
}

static long small(long n) {
  try {
    return risky(n);
  } catch (int) {
    return -2;
  }
}

extern "C" long escape(long n) {
  Noisy last{n};
  if (n < 0) throw Own(n);
  return small(n) + small(n + 8);
}

int main() {
  long (*volatile each[])(long) = {by_type, nested, escape, wide, on_the_stack};
  for (long n = 0; n <= limit + 2; n++) {
    for (auto f : each) {
      try {
        note("result", f(n));
        note("called back", call_back(f, n + 1));
      } catch (int i) {
        note("int", i);
      } catch (...) {
        note("other", n);
      }
    }
    note("retry", retry(n, limit));
  }
  crowded(40);
  note("last_called", last_called);
  note("uncaught", std::uncaught_exceptions());
  return 0;
}
