#include <stdlib.h>
#include <string.h>

typedef struct store_s { int opened; } store, *store_ref;

int store_open(int n, store **out) { if (!out || n < 0) return -1; *out = malloc(sizeof **out); (*out)->opened = n; return 0; }
int store_count(store_ref s) { return s->opened; }
void store_close(store *s) { free(s); }
char *after(const char *text, int c) { return strchr(text, c); }
void *within(const char *text) { return (void *)(text + 1); }
int visit(void *data, int (*f)(void *, store *)) { store s = {9}; return f(data, &s); }
void sort(void *base, size_t n, size_t size, int (*compare)(const void *, const void *)) { qsort(base, n, size, compare); }
int difference(int a, int b) { return a - b; }
int weighed(int a, unsigned b, int c) { return a + 10 * b + 100 * c; }
float scaled(float x, long by, signed char more) { return x * by + more; }
