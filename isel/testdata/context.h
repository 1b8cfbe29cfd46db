// The context block of guarded code, and the register that points to it.
struct context {
  volatile unsigned long limit;
  void (*trap)(void);
  unsigned long fault;
  const char *file;
};

#ifdef __aarch64__
register struct context *context asm("x27");
#else
register struct context *context asm("r15");
#endif
