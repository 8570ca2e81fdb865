/* What a module computes with: the float unit, memories and tables, and the bulk operators. */
#define PAGE_BYTES 65536u
#define MAX_TABLE_SIZE 10000000u
#define GROWTH_FAILED UINT32_MAX

typedef struct { uint8_t *base; size_t size; uint32_t max_pages; } irc_wasm_memory;
typedef struct { void **elements; uint32_t size, max_size; } irc_wasm_table;
typedef struct { const void *items; uint32_t size; } irc_wasm_segment;

/* The memories that modules have made. */
typedef struct mapping { const irc_wasm_memory *memory; const struct mapping *next; } mapping;
static const mapping *mappings;

/* A program that is linked with -ffast-math starts with subnormal floats flushed to zero. `fesetenv` would make every
 * module need libm. */
void irc_wasm_reset_floats(void) {
#if defined __i386__ || defined __x86_64__
    static const uint32_t exceptions_masked = 0x1f80;
    __asm__ volatile("fninit\n\tldmxcsr %0" : : "m"(exceptions_masked));
#elif defined __mips_hard_float
    __asm__ volatile("ctc1 $0, $31");
#endif
}

static int fits(size_t start, size_t count, size_t size) { return count <= size && start <= size - count; }

/* Whether a memory of this many pages is one object that C can index. */
static int addressable(uint32_t pages) { return (uint64_t)pages * PAGE_BYTES <= (uint64_t)PTRDIFF_MAX; }

/* A memory is a mapping, whose pages are zero and cost nothing until they are touched. It has a byte to spare, so that
 * an empty one has an address too. */
void irc_wasm_memory_create(irc_wasm_memory *memory, uint32_t pages, uint32_t max_pages) {
    size_t size = (size_t)pages * PAGE_BYTES;
    void *base = MAP_FAILED;
    if (addressable(pages)) base = mmap(NULL, size + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (base == MAP_FAILED) stop("error", "cannot allocate the module's memory");
    *memory = (irc_wasm_memory){base, size, max_pages};
    mapping *made = malloc(sizeof *made);
    if (!made) stop("error", "cannot allocate the module's memory");
    *made = (mapping){memory, mappings};
    mappings = made;
}

/* A host's own memory comes from malloc. */
static uint8_t *enlarge(const irc_wasm_memory *memory, size_t size) {
    for (const mapping *each = mappings; each; each = each->next) {
        if (each->memory != memory) continue;
        void *base = mremap(memory->base, memory->size + 1, size + 1, MREMAP_MAYMOVE);
        return base == MAP_FAILED ? NULL : base;
    }
    uint8_t *base = realloc(memory->base, size + 1);
    if (base) memset(base + memory->size, 0, size - memory->size);
    return base;
}

void irc_wasm_memory_check(const irc_wasm_memory *memory, uint32_t pages, uint32_t max_pages) {
    if (!memory || memory->size / PAGE_BYTES < pages || memory->max_pages > max_pages)
        stop("error", "incompatible import type: the memory's limits do not match");
}

uint32_t irc_wasm_memory_grow(irc_wasm_memory *memory, uint32_t more) {
    uint32_t pages = (uint32_t)(memory->size / PAGE_BYTES);
    if (!fits(pages, more, memory->max_pages) || !addressable(pages + more)) return GROWTH_FAILED;
    size_t size = (size_t)(pages + more) * PAGE_BYTES;
    uint8_t *base = enlarge(memory, size);
    if (!base) return GROWTH_FAILED;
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
