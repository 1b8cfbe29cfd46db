// The part of libSystem that the tests need, with Apple's conventions, on top of glibc.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

_Noreturn void die(const char *format, ...);

#ifdef __aarch64__
// Apple passes every variadic argument on the stack. A va_list whose register areas
// are used up reads just those, so each entry hands over its stack pointer.
__asm__(".text\n"
        "apple_printf: mov x1, sp\n b printf_from\n"
        "apple_snprintf: mov x3, sp\n b snprintf_from\n");
__attribute__((visibility("hidden"))) void apple_printf(void), apple_snprintf(void);

int printf_from(const char *format, void *stack) { return vprintf(format, (va_list){.__stack = stack}); }

int snprintf_from(char *buffer, size_t size, const char *format, void *stack) {
  return vsnprintf(buffer, size, format, (va_list){.__stack = stack});
}
#else
#define apple_printf printf
#define apple_snprintf snprintf
#endif

// From xnu's bsd/sys/signal.h.
enum { APPLE_SIGBUS = 10, APPLE_SIGSEGV = 11, APPLE_MINSIGSTKSZ = 32768 };
enum { APPLE_SA_ONSTACK = 1, APPLE_SA_RESETHAND = 4, APPLE_SA_SIGINFO = 0x40 };
struct apple_stack { void *base; size_t size; int flags; };
struct apple_siginfo { int signal, error, code, pid, uid, status; void *address; long rest[9]; };
struct apple_action { void (*handler)(int, struct apple_siginfo *, void *); uint32_t mask; int flags; };

static struct apple_action actions[APPLE_SIGSEGV + 1];

static int apple_sigaltstack(const struct apple_stack *stack, struct apple_stack *old) {
  if (old || stack->flags || stack->size < APPLE_MINSIGSTKSZ) die("sigaltstack: size %zu, flags %#x", stack->size, stack->flags);
  return sigaltstack(&(stack_t){.ss_sp = stack->base, .ss_size = stack->size}, NULL);
}

// Of the signals that faults cause, only SIGBUS has another number on Linux.
static int host_signal(int number) { return number == APPLE_SIGBUS ? SIGBUS : number; }

static void deliver(int signal, siginfo_t *info, void *context) {
  int number = signal == SIGBUS ? APPLE_SIGBUS : signal;
  struct apple_siginfo apple = {.signal = number, .address = info->si_addr};
  actions[number].handler(number, actions[number].flags & APPLE_SA_SIGINFO ? &apple : NULL, NULL);
}

static int apple_sigaction(int number, const struct apple_action *action, struct apple_action *old) {
  if (old || number > APPLE_SIGSEGV || action->mask ||
      action->flags & ~(APPLE_SA_ONSTACK | APPLE_SA_RESETHAND | APPLE_SA_SIGINFO))
    die("sigaction: signal %d, mask %#x, flags %#x", number, action->mask, action->flags);
  actions[number] = *action;
  struct sigaction host = {.sa_sigaction = deliver, .sa_flags = SA_SIGINFO};
  if (action->flags & APPLE_SA_ONSTACK) host.sa_flags |= SA_ONSTACK;
  if (action->flags & APPLE_SA_RESETHAND) host.sa_flags |= SA_RESETHAND;
  return sigaction(host_signal(number), &host, NULL);
}

static int apple_raise(int number) { return raise(host_signal(number)); }

static int apple_sigemptyset(uint32_t *set) { return *set = 0; }

static void stub_binder(void) { die("a lazy pointer was not bound"); }

#define SAME(name) {"_" #name, name}
#define APPLE(name) {"_" #name, apple_##name}

// Names are listed, and not looked up in glibc, so that one that macOS lacks is an error.
static const struct { const char *name; void *address; } symbols[] = {
    APPLE(printf), APPLE(snprintf), APPLE(sigaltstack), APPLE(sigaction), APPLE(raise), APPLE(sigemptyset),
    SAME(putchar), SAME(putchar_unlocked), SAME(puts), SAME(fflush), SAME(perror), SAME(write), SAME(_exit),
    SAME(aligned_alloc), SAME(malloc), SAME(free), SAME(memcpy), SAME(memmove), SAME(memset),
    SAME(calloc), SAME(realloc), SAME(memcmp), SAME(memchr), SAME(strlen), SAME(strerror), SAME(getenv), SAME(abort),
    SAME(fwrite), SAME(open), SAME(creat), SAME(read), SAME(close), SAME(exit),
    {"___stdoutp", &stdout}, {"___error", __errno_location},
    {"dyld_stub_binder", stub_binder},
};

void *libsystem_symbol(const char *name) {
  for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++)
    if (!strcmp(name, symbols[i].name)) return symbols[i].address;
  // A search of libm goes on into libc, which it needs.
  void *address = name[0] == '_' ? dlsym(dlopen("libm.so.6", RTLD_LAZY), name + 1) : NULL;
  Dl_info where;
  return address && dladdr(address, &where) && strstr(where.dli_fname, "/libm.so") ? address : NULL;
}
