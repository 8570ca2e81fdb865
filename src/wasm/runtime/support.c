/* The runtime for modules that irc-wasm translates: traps, memories and tables, then WASI preview 1 and main.
 * It assumes POSIX, a stack that grows down, and that one thread at a time runs WebAssembly. */
#define _DEFAULT_SOURCE
#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#define PAGE_BYTES 65536u
#define MAX_TABLE_SIZE 10000000u
#define USUAL_STACK_BYTES (8u << 20)
#define MAX_STACK_BYTES (256u << 20)
#define GUARD_BYTES (1u << 20)
#define SIGNAL_STACK_BYTES (128u << 10)
#define FAILURE_STATUS 134
#define GROWTH_FAILED UINT32_MAX

typedef struct { uint8_t *base; size_t size; uint32_t max_pages; } irc_wasm_memory;
typedef struct { void **elements; uint32_t size, max_size; } irc_wasm_table;
typedef struct { const void *items; uint32_t size; } irc_wasm_segment;

/* A function whose frame lies below this address traps instead of making a call. */
__attribute__((visibility("hidden"))) uintptr_t irc_wasm_stack_limit;

static _Noreturn void stop(const char *kind, const char *reason) {
    fprintf(stderr, "%s: %s\n", kind, reason);
    exit(FAILURE_STATUS);
}

_Noreturn void irc_wasm_trap(const char *reason) { stop("trap", reason); }

static uintptr_t stack_bytes;

/* A frame that outgrows the stack faults a little past its end, as it touches each page in turn. Any other fault ends
 * the program as it would have without this handler. */
static void on_fault(int number, siginfo_t *fault, void *context) {
    (void)context;
    if (fault->si_code > 0 && irc_wasm_stack_limit - (uintptr_t)fault->si_addr <= stack_bytes + GUARD_BYTES)
        irc_wasm_trap("call stack exhausted");
    raise(number);
}

/* Lets the calling thread report that its stack is full. A host's own signal stack and handler stay in place. */
void irc_wasm_guard_stack(void) {
    static char spare[SIGNAL_STACK_BYTES];
    stack_t stack;
    struct sigaction action;
    if (!sigaltstack(NULL, &stack) && stack.ss_flags & SS_DISABLE)
        sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, NULL);
    if (sigaction(SIGSEGV, NULL, &action) || action.sa_handler != SIG_DFL) return;
    action.sa_sigaction = on_fault;
    action.sa_flags = (int)(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND);
    sigaction(SIGSEGV, &action, NULL);
}

/* Gives WebAssembly half of the stack. The rest is for the host, and for the frame that crosses the limit. */
void irc_wasm_find_stack_limit(void) {
    struct rlimit stack;
    if (getrlimit(RLIMIT_STACK, &stack) || stack.rlim_cur == RLIM_INFINITY) stack.rlim_cur = USUAL_STACK_BYTES;
    if (stack.rlim_cur > MAX_STACK_BYTES) stack.rlim_cur = MAX_STACK_BYTES;
    stack_bytes = stack.rlim_cur;
    if (!irc_wasm_stack_limit) irc_wasm_stack_limit = (uintptr_t)&stack - stack_bytes / 2;
    irc_wasm_guard_stack();
}

static int fits(size_t start, size_t count, size_t size) { return count <= size && start <= size - count; }

/* Whether a memory of this many pages is one object that C can index. */
static int addressable(uint32_t pages) { return (uint64_t)pages * PAGE_BYTES <= (uint64_t)PTRDIFF_MAX; }

/* Each allocation has a byte to spare, so that an empty one has an address too. */
void irc_wasm_memory_create(irc_wasm_memory *memory, uint32_t pages, uint32_t max_pages) {
    memory->size = (size_t)pages * PAGE_BYTES;
    memory->max_pages = max_pages;
    memory->base = addressable(pages) ? calloc(memory->size + 1, 1) : NULL;
    if (!memory->base) stop("error", "cannot allocate the module's memory");
}

void irc_wasm_memory_check(const irc_wasm_memory *memory, uint32_t pages, uint32_t max_pages) {
    if (!memory || memory->size / PAGE_BYTES < pages || memory->max_pages > max_pages)
        stop("error", "incompatible import type: the memory's limits do not match");
}

uint32_t irc_wasm_memory_grow(irc_wasm_memory *memory, uint32_t more) {
    uint32_t pages = (uint32_t)(memory->size / PAGE_BYTES);
    if (!fits(pages, more, memory->max_pages) || !addressable(pages + more)) return GROWTH_FAILED;
    size_t size = (size_t)(pages + more) * PAGE_BYTES;
    uint8_t *base = realloc(memory->base, size + 1);
    if (!base) return GROWTH_FAILED;
    memset(base + memory->size, 0, size - memory->size);
    memory->base = base;
    memory->size = size;
    return pages;
}

void irc_wasm_memory_init(irc_wasm_memory *memory, const irc_wasm_segment *data, uint32_t to, uint32_t from,
                          uint32_t count) {
    if (!fits(to, count, memory->size) || !fits(from, count, data->size)) irc_wasm_trap("out of bounds memory access");
    memcpy(memory->base + to, (const uint8_t *)data->items + from, count);
}

static void check_elements(uint32_t start, uint32_t count, uint32_t size) {
    if (!fits(start, count, size)) irc_wasm_trap("out of bounds table access");
}

void irc_wasm_table_fill(irc_wasm_table *table, uint32_t to, void *reference, uint32_t count) {
    check_elements(to, count, table->size);
    while (count--) table->elements[to++] = reference;
}

uint32_t irc_wasm_table_grow(irc_wasm_table *table, void *reference, uint32_t more) {
    uint32_t size = table->size;
    if (!fits(size, more, table->max_size) || size + more > MAX_TABLE_SIZE) return GROWTH_FAILED;
    void **elements = realloc(table->elements, (size + more) * sizeof *elements + 1);
    if (!elements) return GROWTH_FAILED;
    table->elements = elements;
    table->size += more;
    irc_wasm_table_fill(table, size, reference, more);
    return size;
}

void irc_wasm_table_create(irc_wasm_table *table, uint32_t size, uint32_t max_size) {
    *table = (irc_wasm_table){NULL, 0, max_size};
    if (irc_wasm_table_grow(table, NULL, size) == GROWTH_FAILED) stop("error", "cannot allocate the module's table");
}

void irc_wasm_table_check(const irc_wasm_table *table, uint32_t size, uint32_t max_size) {
    if (!table || table->size < size || table->max_size > max_size)
        stop("error", "incompatible import type: the table's limits do not match");
}

void irc_wasm_table_init(irc_wasm_table *table, const irc_wasm_segment *elements, uint32_t to, uint32_t from,
                         uint32_t count) {
    check_elements(to, count, table->size);
    check_elements(from, count, elements->size);
    memmove(table->elements + to, (void *const *)elements->items + from, count * sizeof(void *));
}

void irc_wasm_table_copy(irc_wasm_table *table, const irc_wasm_table *source, uint32_t to, uint32_t from,
                         uint32_t count) {
    irc_wasm_table_init(table, &(irc_wasm_segment){source->elements, source->size}, to, from, count);
}
