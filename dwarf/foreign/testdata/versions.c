// Symbols whose names or addresses mislead.
int oldScale(int n) { return n; }
double newScale(double x) { return x; }
__asm__(".symver oldScale, scale@OLD\n.symver newScale, scale@@NEW");

static long chosen(long n) { return n; }
static long (*choose(void))(long) { return chosen; }
long typed(long) __attribute__((ifunc("choose")));

static void *chooseAny(void) { return chosen; }
long declared(long) __attribute__((ifunc("chooseAny")));
long undeclared(long) __attribute__((ifunc("chooseAny2")));
static void *chooseAny2(void) { return (char *)chosen + 1; }

__attribute__((weak)) int overridden(int n) { return n; }
