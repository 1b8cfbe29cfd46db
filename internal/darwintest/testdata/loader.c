// Runs a Mach-O executable on Linux: loader PROGRAM. It does the work of the kernel
// and dyld for a file with LC_DYLD_INFO_ONLY, and refuses what it does not understand.
#define _GNU_SOURCE
#include <fcntl.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

void *libsystem_symbol(const char *name);

#ifdef __aarch64__
enum { HOST_CPU = 0x0100000c, PAGE = 0x4000 };
#else
enum { HOST_CPU = 0x01000007, PAGE = 0x1000 };
#endif
enum { MH_EXECUTE = 2, MH_DYLIB = 6, MH_PIE = 0x200000, SG_READ_ONLY = 0x10, MAX = 16 };

#define LC_LOAD_DYLIB 0xc
#define LC_SEGMENT_64 0x19
#define LC_REQ_DYLD 0x80000000
#define LC_RPATH 0x8000001c
#define LC_DYLD_INFO_ONLY 0x80000022
#define LC_MAIN 0x80000028

struct header { uint32_t magic, cpu, subtype, type, ncmds, sizeofcmds, flags, reserved; };
struct command { uint32_t cmd, size, name; };
struct segment {
  uint32_t cmd, size;
  char name[16];
  uint64_t vmaddr, vmsize, fileoff, filesize;
  uint32_t maxprot, initprot, nsects, flags;
};
struct table { uint32_t off, size; };
struct dyld_info { uint32_t cmd, size; struct table rebase, bind, weak_bind, lazy_bind, exports; };
struct entry_point { uint32_t cmd, size; uint64_t offset, stack_size; };

struct image {
  const char *path;
  const uint8_t *file;
  uint8_t *base; // Where the header is mapped.
  uintptr_t slide;
  int nsegments, nlibraries, nrpaths;
  const struct segment *segments[MAX];
  struct image *libraries[MAX]; // By ordinal, less one.
  const char *rpaths[MAX];
  const struct dyld_info *info;
  const struct entry_point *entry;
};

static struct image libsystem = {.path = "/usr/lib/libSystem.B.dylib"};

_Noreturn void die(const char *format, ...) {
  va_list args;
  va_start(args, format);
  fputs("loader: ", stderr);
  vfprintf(stderr, format, args);
  fputc('\n', stderr);
  _exit(127);
}

static uint64_t leb(const uint8_t **p, int is_signed) {
  uint64_t value = 0;
  for (int shift = 0;;) {
    uint8_t byte = *(*p)++;
    value |= (uint64_t)(byte & 0x7f) << shift;
    shift += 7;
    if (byte < 0x80) return is_signed && byte & 0x40 && shift < 64 ? value | ~0ULL << shift : value;
  }
}

static uint64_t uleb(const uint8_t **p) { return leb(p, 0); }

static uintptr_t *word(struct image *im, int index, uint64_t offset) {
  if (index < 0 || index >= im->nsegments) die("a fixup is in segment %d", index);
  const struct segment *s = im->segments[index];
  if (!(s->initprot & PROT_WRITE) || offset + 8 > s->filesize) die("a fixup is at %.16s+%#lx", s->name, offset);
  return (uintptr_t *)(s->vmaddr + im->slide + offset);
}

static void rebase(struct image *im) {
  const uint8_t *p = im->file + im->info->rebase.off, *end = p + im->info->rebase.size;
  int segment = -1, type = 0;
  uint64_t offset = 0;
  while (p < end && *p) {
    uint8_t op = *p >> 4, imm = *p++ & 15;
    uint64_t count = 0, skip = 0;
    switch (op) {
    case 1: type = imm; break;
    case 2: segment = imm, offset = uleb(&p); break;
    case 3: offset += uleb(&p); break;
    case 4: offset += imm * 8; break;
    case 5: count = imm; break;
    case 6: count = uleb(&p); break;
    case 7: count = 1, skip = uleb(&p); break;
    case 8: count = uleb(&p), skip = uleb(&p); break;
    default: die("unknown rebase opcode %d", op);
    }
    if (count && type != 1) die("a rebase has type %d", type);
    for (; count; count--, offset += 8 + skip) *word(im, segment, offset) += im->slide;
  }
}

static void *exported(struct image *im, const char *name) {
  if (im == &libsystem) return libsystem_symbol(name);
  if (!im->info->exports.size) return NULL;
  const uint8_t *trie = im->file + im->info->exports.off, *p = trie;
  for (;;) {
    uint64_t terminal = uleb(&p);
    if (!*name) {
      if (!terminal) return NULL;
      if (uleb(&p) & ~4) die("an export is neither regular nor weak");
      return im->base + uleb(&p);
    }
    p += terminal;
    for (int children = *p++;; children--) {
      if (!children) return NULL;
      const char *edge = (const char *)p;
      size_t length = strlen(edge);
      p += length + 1;
      uint64_t child = uleb(&p);
      if (!strncmp(edge, name, length)) {
        name += length, p = trie + child;
        break;
      }
    }
  }
}

static uintptr_t resolve(struct image *im, int ordinal, const char *name) {
  if (ordinal < 1 || ordinal > im->nlibraries) die("%s has library ordinal %d", name, ordinal);
  void *address = exported(im->libraries[ordinal - 1], name);
  if (!address) die("symbol not found: %s, expected in %s", name, im->libraries[ordinal - 1]->path);
  return (uintptr_t)address;
}

// In the lazy table, which is also bound at once, "done" only separates entries.
static void bind(struct image *im, struct table table, int lazy) {
  const uint8_t *p = im->file + table.off, *end = p + table.size;
  const char *name = "";
  int segment = -1, ordinal = 0, type = lazy;
  uint64_t offset = 0, addend = 0;
  while (p < end && (*p || lazy)) {
    uint8_t op = *p >> 4, imm = *p++ & 15;
    uint64_t count = 0, skip = 0;
    switch (op) {
    case 0: break;
    case 1: ordinal = imm; break;
    case 2: ordinal = uleb(&p); break;
    case 4: name = (const char *)p, p += strlen(name) + 1; break;
    case 5: type = imm; break;
    case 6: addend = leb(&p, 1); break;
    case 7: segment = imm, offset = uleb(&p); break;
    case 8: offset += uleb(&p); break;
    case 9: count = 1; break;
    case 10: count = 1, skip = uleb(&p); break;
    case 11: count = 1, skip = imm * 8; break;
    case 12: count = uleb(&p), skip = uleb(&p); break;
    default: die("unknown bind opcode %d", op);
    }
    if (count && type != 1) die("a bind has type %d", type);
    for (; count; count--, offset += 8 + skip) *word(im, segment, offset) = resolve(im, ordinal, name) + addend;
  }
}

static void map_segments(struct image *im, int fd) {
  uint64_t low = -1, high = 0;
  for (int i = 0; i < im->nsegments; i++) {
    const struct segment *s = im->segments[i];
    if (!s->initprot) continue; // __PAGEZERO.
    if (s->vmaddr % PAGE || s->fileoff % PAGE || s->vmaddr < high || s->filesize > s->vmsize) die("%.16s is misplaced", s->name);
    if (s->vmaddr < low) low = s->vmaddr;
    high = s->vmaddr + s->vmsize;
  }
  uint8_t *room = mmap(NULL, high - low + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED) die("mmap: %m");
  im->base = room + -(uintptr_t)room % PAGE;
  im->slide = (uintptr_t)im->base - low;
  if (!im->slide) die("the image did not slide");
  for (int i = 0; i < im->nsegments; i++) {
    const struct segment *s = im->segments[i];
    void *at = (void *)(s->vmaddr + im->slide);
    if (!s->initprot) continue;
    if (mprotect(at, s->vmsize, s->initprot) ||
        (s->filesize && mmap(at, s->filesize, s->initprot, MAP_PRIVATE | MAP_FIXED, fd, s->fileoff) != at))
      die("mapping %.16s: %m", s->name);
  }
}

// Returns path with its prefix replaced, or NULL if it has another.
static char *replace(const char *path, const char *prefix, const char *with) {
  char *result;
  if (strncmp(path, prefix, strlen(prefix))) return NULL;
  return asprintf(&result, "%s%s", with, path + strlen(prefix)) < 0 ? NULL : result;
}

static const char *locate(struct image *im, const char *name) {
  for (int i = 0; i < im->nrpaths; i++) {
    const char *path = replace(name, "@rpath", im->rpaths[i]);
    if (path && !access(path = locate(im, path), R_OK)) return path;
  }
  return replace(name, "@loader_path", dirname(strdup(im->path))) ?: name;
}

static struct image *load(const char *path, uint32_t type) {
  if (!strcmp(path, libsystem.path)) return &libsystem;
  int fd = open(path, O_RDONLY);
  if (fd < 0) die("%s: %m", path);
  struct image *im = calloc(1, sizeof *im);
  im->path = path;
  im->file = mmap(NULL, lseek(fd, 0, SEEK_END), PROT_READ, MAP_PRIVATE, fd, 0);
  const struct header *h = (const void *)im->file;
  if (h == MAP_FAILED || h->magic != 0xfeedfacf || h->cpu != HOST_CPU || h->type != type) die("%s is the wrong kind of file", path);
  if (type == MH_EXECUTE && !(h->flags & MH_PIE)) die("%s cannot slide", path);

  const char *needed[MAX], *p = (const char *)(h + 1);
  for (uint32_t i = 0; i < h->ncmds; i++) {
    const struct command *c = (const void *)p;
    if (im->nsegments == MAX || im->nlibraries == MAX || im->nrpaths == MAX) die("too many load commands");
    switch (c->cmd) {
    case LC_SEGMENT_64: im->segments[im->nsegments++] = (const void *)p; break;
    case LC_LOAD_DYLIB: needed[im->nlibraries++] = p + c->name; break;
    case LC_RPATH: im->rpaths[im->nrpaths++] = p + c->name; break;
    case LC_DYLD_INFO_ONLY: im->info = (const void *)p; break;
    case LC_MAIN: im->entry = (const void *)p; break;
    default: if (c->cmd & LC_REQ_DYLD) die("unknown load command %#x", c->cmd);
    }
    p += c->size;
  }
  if (!im->info || (type == MH_EXECUTE && !im->entry)) die("%s lacks a load command", path);

  map_segments(im, fd);
  close(fd);
  for (int i = 0; i < im->nlibraries; i++) im->libraries[i] = load(locate(im, needed[i]), MH_DYLIB);
  rebase(im);
  bind(im, im->info->bind, 0);
  bind(im, im->info->lazy_bind, 1);
  for (int i = 0; i < im->nsegments; i++) {
    const struct segment *s = im->segments[i];
    if (s->flags & SG_READ_ONLY && mprotect((void *)(s->vmaddr + im->slide), s->vmsize, PROT_READ)) die("mprotect: %m");
  }
  return im;
}

static struct image *program;

static void enter(void) {
  int (*entry)(int, const char **, char **) = (void *)(program->base + program->entry->offset);
  exit(entry(1, (const char *[]){program->path, NULL}, environ));
}

int main(int argc, char **argv) {
  if (argc != 2) die("usage: loader PROGRAM");
  program = load(argv[1], MH_EXECUTE);

  size_t guard = 1 << 20, size = program->entry->stack_size ?: 8 << 20;
  uint8_t *stack = mmap(NULL, guard + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ucontext_t context;
  if (stack == MAP_FAILED || mprotect(stack, guard, PROT_NONE) || getcontext(&context)) die("making the stack: %m");
  context.uc_stack = (stack_t){.ss_sp = stack + guard, .ss_size = size};
  makecontext(&context, enter, 0);
  setcontext(&context);
  die("setcontext: %m");
}
