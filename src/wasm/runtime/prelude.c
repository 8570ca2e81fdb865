/* The runtime for modules that irc-wasm translates: traps, memories and tables, then WASI preview 1 and main.
 * It assumes Linux, a stack that grows down, and that one thread at a time runs WebAssembly. */
#undef _GNU_SOURCE
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS
#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64
#define _TIME_BITS 64
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#define UNUSED __attribute__((unused))
#define WEAK __attribute__((weak))
#define COUNT(array) (sizeof(array) / sizeof *(array))
