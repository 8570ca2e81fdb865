/* Calls the export `wide` on the main thread, and then on one whose stack is too small for it. */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { BELOW = 1 << 20, GUARD = 4096, STACK = 144 << 10, MARK = 0x55 };

extern uintptr_t irc_wasm_stack_limit;
void irc_wasm_guard_stack(void), wasm_instantiate_main(void);
int64_t wasm_func_main__wide(void);
int64_t wasm_func_host__make(void) { return 1; }

static char *region;

static void report(void) {
    int touched = 0;
    for (int i = 0; i < BELOW; i++) touched |= region[i] != MARK;
    printf("below the guard: %s\n", touched ? "overwritten" : "untouched");
}

static void *run(void *unused) {
    irc_wasm_stack_limit = (uintptr_t)region + BELOW + GUARD + STACK / 2;
    irc_wasm_guard_stack();
    wasm_func_main__wide();
    return unused;
}

int main(void) {
    pthread_attr_t attributes;
    pthread_t thread;
    wasm_instantiate_main();
    printf("%lld\n", (long long)wasm_func_main__wide());
    region = mmap(NULL, BELOW + GUARD + STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memset(region, MARK, BELOW);
    mprotect(region + BELOW, GUARD, PROT_NONE);
    atexit(report);
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, region + BELOW + GUARD, STACK);
    pthread_create(&thread, &attributes, run, NULL);
    return pthread_join(thread, NULL);
}
