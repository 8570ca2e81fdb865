/* Checks for programs that call WASI directly. The layouts and numbers come from wasi-libc's header. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wasi/api.h>

#define EXPECT(wanted, got) expect(wanted, got, __LINE__, #got)
#define OK(call) EXPECT(0, __wasi_##call)
#define FAILS(error, call) EXPECT(__WASI_ERRNO_##error, __wasi_##call)

enum { BOX = 3, FOLLOW = __WASI_LOOKUPFLAGS_SYMLINK_FOLLOW, CREATE = __WASI_OFLAGS_CREAT };
#define READ __WASI_RIGHTS_FD_READ
#define WRITE __WASI_RIGHTS_FD_WRITE

static void expect(long long wanted, long long got, int line, const char *text) {
    if (got != wanted) printf("line %d: %s is %lld, not %lld\n", line, text, got, wanted), exit(1);
}
