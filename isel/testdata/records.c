// Each function is compiled twice: by clang as theirs, and by way of its LLVM IR as ours. Then each side calls both.

typedef float Quad __attribute__((vector_size(16)));
typedef struct { char a[3]; } Three;
typedef struct { float a[3]; } Floats;
typedef struct { _Float16 a[3]; } Halves;
typedef struct { double a[4]; } Doubles;
typedef struct { _Alignas(16) double a[2]; } AlignedDoubles;
typedef struct { Quad a[2]; } Quads;
typedef struct { long a[2]; } Pair;
typedef struct { __int128 a[1]; } Wide;
typedef struct { double x; long a[1]; } Mixed;
typedef struct { int a[5]; } Five;
typedef struct { _Alignas(64) long a[40]; } Large;

#define SIDE(side, name) side##_##name
#define OF(side, name) SIDE(side, name)
#define LONGS long i1, long i2, long i3, long i4, long i5
#define DOUBLES double d1, double d2, double d3, double d4, double d5, double d6, double d7

static int same(const void *x, const void *y, unsigned long size) { return !__builtin_memcmp(x, y, size); }

// Of the four records, the first has registers if any can, and the last two have none.
#define CASE(T)                                                                                                      \
  typedef T T##Function(T w, LONGS, DOUBLES, T x, signed char c, T y, float f, T z, short s, T *want);                      \
  T##Function ours_##T, theirs_##T;                                                                                  \
  T OF(WHO, T)(T w, LONGS, DOUBLES, T x, signed char c, T y, float f, T z, short s, T *want) {                              \
    int right = same(&w, want, sizeof w) && same(&x, want + 1, sizeof x) && same(&y, want + 2, sizeof y);            \
    *(volatile char *)&x = 0;                                                                                        \
    return right && i5 == 5 && d7 == 7 && c == -3 && f == 0.5 && s == -300 && (long)&y % _Alignof(T) == 0 ? z : w;   \
  }                                                                                                                  \
  int OF(WHO, calls_##T)(void) {                                                                                     \
    T all[4];                                                                                                        \
    int right = 0;                                                                                                   \
    for (unsigned i = 0; i < sizeof all; i++) ((volatile char *)all)[i] = 1 + i % 59;                                \
    T##Function *volatile both[] = {ours_##T, theirs_##T};                                                           \
    for (int i = 0; i < 2; i++) {                                                                                    \
      T got = both[i](all[0], 1, 2, 3, 4, 5, 1, 2, 3, 4, 5, 6, 7, all[1], -3, all[2], 0.5, all[3], -300, all);       \
      right += same(&got, all + 3, sizeof got) && *(char *)(all + 1) != 0;                                           \
    }                                                                                                                \
    return right;                                                                                                    \
  }

#define ALL(X) X(Three) X(Floats) X(Halves) X(Doubles) X(AlignedDoubles) X(Quads) X(Pair) X(Wide) X(Mixed) X(Five) X(Large)
ALL(CASE)

// The copy is in this function's frame, so the call cannot reuse that.
int theirs_sum(const Five *p, LONGS, long i6, long i7, long i8, long i9);
int OF(WHO, passes_on)(Five x) { return theirs_sum(&x, 0, 0, 0, 0, 0, 0, 0, 0, 0); }

#ifdef MAIN
int printf(const char *, ...), ours_passes_on(Five);
int theirs_sum(const Five *p, LONGS, long i6, long i7, long i8, long i9) { return p->a[0] + p->a[1] + p->a[4]; }

#define RUN(T) { int ours_calls_##T(void); if (ours_calls_##T() + theirs_calls_##T() != 4) printf(#T " is wrong\n"); }
int main(void) {
  ALL(RUN)
  printf("%d\n", ours_passes_on((Five){1, 2, 3, 4, 5}));
}
#endif
