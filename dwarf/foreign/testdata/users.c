// Declarations, from which alone some types are known.
long declared(long);
short inAssembly(short);
int changed(int);
__asm__(".symver changed, changed@OLD");

long use(void) { return declared(1) + inAssembly(2) + changed(3); }
double overridden(double x) { return x; }
