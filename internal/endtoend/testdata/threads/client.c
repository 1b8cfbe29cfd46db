// Uses a library whose function "fill" has a loop that threads share: from several threads at once, after a fork, and up to a dlclose.
#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { size = 1 << 20, callers = 3 };

static void (*fill)(long *, long *, long, long, long, long);

static void *check(void *seed) {
  long *a = malloc(size * sizeof *a);
  for (long first = (long)seed; first < (long)seed + 5; first++) {
    fill(a, a, 0, size, 1, first);
    for (long i = 0; i < size; i++)
      if (a[i] != first + i) exit(1);
  }
  free(a);
  return NULL;
}

static int threads(void) {
  int count = -2;
  for (DIR *tasks = opendir("/proc/self/task"); readdir(tasks);) count++;
  return count;
}

int main(int argc, char **argv) {
  void *library = dlopen(argv[1], RTLD_NOW);
  fill = dlsym(library, "fill");
  printf("before: %d\n", threads());
  check(NULL);
  printf("after: %d\n", threads());
  fflush(stdout);

  pthread_t others[callers];
  for (long i = 0; i < callers; i++) pthread_create(&others[i], NULL, check, (void *)(100 * i));
  for (int i = 0; i < 2; i++) {
    int status;
    if (fork() == 0) check(NULL), _exit(0);
    wait(&status);
    printf("child: %d\n", status);
  }
  for (int i = 0; i < callers; i++) pthread_join(others[i], NULL);

  check(NULL);
  dlclose(library);
  printf("loaded: %d\n", dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) != NULL);
  return 0;
}
