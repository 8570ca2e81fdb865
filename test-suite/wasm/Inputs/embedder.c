#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>

const char *irc_wasm_try(void (*call)(void *), void *data);
extern uint32_t irc_wasm_exit_status;
void irc_wasi_set_arguments(char *const *list), irc_wasi_set_variables(char *const *list);
int irc_wasi_grant(const char *host_path, const char *guest_path);

extern struct { char *base; size_t size; } *const wasm_memory_main__memory;
void wasm_instantiate_main(void), wasm_func_main___initialize(void), wasm_func_main__fail(void);
void wasm_func_main__recurse(void), wasm_func_main__nest(void), wasm_func_main__grow(void);
void wasm_func_main__mirror(const char *vector, char *result);
int32_t wasm_func_main__count(void), wasm_func_main__look(void);

static void call(void *function) { (*(void (**)(void))function)(); }

static void attempt(const char *name, void (*function)(void)) {
    const char *reason = irc_wasm_try(call, &function);
    printf("%s: %s, %d\n", name, reason ? reason : "fine", wasm_func_main__count());
}

void wasm_func_host__nest(void) { attempt("inner", wasm_func_main__fail); }

void wasm_func_host__reverse(const char *vector, char *result) {
    for (int i = 0; i < 16; i++) result[i] = vector[15 - i];
}

int main(void) {
    static unsigned char pages[4096];
    char mirrored[17] = "";
    int resident = 0;
    irc_wasi_set_arguments((char *[]){"first", "second", NULL});
    irc_wasi_set_variables((char *[]){"KEY=value", NULL});
    if (irc_wasi_grant(".", "/given") || !irc_wasi_grant("missing", "/missing")) return 1;
    attempt("instantiated", wasm_instantiate_main);
    attempt("initialised", wasm_func_main___initialize);
    attempt("fail", wasm_func_main__fail);
    attempt("recurse", wasm_func_main__recurse);
    attempt("recurse", wasm_func_main__recurse);
    attempt("nest", wasm_func_main__nest);
    printf("status %u\n", irc_wasm_exit_status);
    int error = wasm_func_main__look();
    char *memory = wasm_memory_main__memory->base;
    printf("%s %s %s %d\n", memory + 100, memory + 200, memory + 300, error);
    wasm_func_main__mirror("abcdefghijklmnop", mirrored);
    puts(mirrored);
    wasm_func_main__grow();
    if (mincore(wasm_memory_main__memory->base + (16 << 20), 16 << 20, pages)) return 2;
    for (int i = 0; i < 4096; i++) resident += pages[i] & 1;
    printf("%d of the new pages are resident\n", resident);
    return 0;
}
