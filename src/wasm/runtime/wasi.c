/* WASI preview 1, with the three standard streams and no files. A guest pointer that is out of bounds gives EFAULT. */
#define WASI(name) wasm_func_wasi_snapshot_preview1__##name
#define UNUSED __attribute__((unused))
#define WEAK __attribute__((weak))

enum {
    WASI_SUCCESS = 0, WASI_EAGAIN = 6, WASI_EBADF = 8, WASI_EFAULT = 21, WASI_EINVAL = 28, WASI_EIO = 29,
    WASI_ENOSPC = 51, WASI_ENOSYS = 52, WASI_EPIPE = 64
};
enum { FILETYPE_UNKNOWN = 0, FILETYPE_CHARACTER_DEVICE = 2, RIGHT_READ = 1 << 1, RIGHT_WRITE = 1 << 6 };
enum { STREAMS = 3, IOVEC_BYTES = 8, FDSTAT_BYTES = 24, MAX_ENTROPY_BYTES = 256 };

extern char **environ;
static char **arguments;
static const irc_wasm_memory *guest_memory;
static int closed[STREAMS];

void irc_wasm_attach_wasi(const irc_wasm_memory *memory) {
    if (guest_memory && guest_memory != memory) stop("error", "modules that import WASI must share one memory");
    guest_memory = memory;
}

/* The host's pointer for `count` bytes of the guest's memory, or null if it does not have them. */
static uint8_t *guest(uint32_t address, uint64_t count) {
    return guest_memory && address + count <= guest_memory->size ? guest_memory->base + address : NULL;
}

static uint32_t get32(const uint8_t *bytes) {
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static uint32_t put(uint32_t address, unsigned count, uint64_t value) {
    uint8_t *bytes = guest(address, count);
    if (!bytes) return WASI_EFAULT;
    for (; count--; value >>= 8) *bytes++ = (uint8_t)value;
    return WASI_SUCCESS;
}

static uint32_t host_error(void) {
    switch (errno) {
    case EAGAIN: return WASI_EAGAIN;
    case EBADF: return WASI_EBADF;
    case EINVAL: return WASI_EINVAL;
    case ENOSPC: return WASI_ENOSPC;
    case EPIPE: return WASI_EPIPE;
    default: return WASI_EIO;
    }
}

typedef struct { uint32_t count, bytes; } list_size;

static list_size measure(char **list) {
    list_size size = {0, 0};
    for (; list && *list; list++, size.count++) size.bytes += (uint32_t)strlen(*list) + 1;
    return size;
}

static uint32_t put_sizes(char **list, uint32_t count_out, uint32_t bytes_out) {
    list_size size = measure(list);
    return put(count_out, 4, size.count) ? WASI_EFAULT : put(bytes_out, 4, size.bytes);
}

static uint32_t put_strings(char **list, uint32_t pointers, uint32_t text) {
    list_size size = measure(list);
    if (!guest(pointers, 4 * (uint64_t)size.count) || !guest(text, size.bytes)) return WASI_EFAULT;
    for (uint32_t index = 0; index < size.count; index++) {
        uint32_t bytes = (uint32_t)strlen(list[index]) + 1;
        put(pointers + 4 * index, 4, text);
        memcpy(guest(text, bytes), list[index], bytes);
        text += bytes;
    }
    return WASI_SUCCESS;
}

/* Whether `entry`, which is NAME=VALUE, has one of the names in `names`, a list with commas. */
static int is_named(const char *entry, const char *names) {
    for (size_t length; *names; names += length + (names[length] == ',')) {
        length = strcspn(names, ",");
        if (length && length == strcspn(entry, "=") && !memcmp(entry, names, length)) return 1;
    }
    return 0;
}

/* Copies of the variables that IRC_WASI_ENV names. They are taken once, so that their sizes hold for a later call. */
static char **variables(void) {
    static char **chosen;
    if (chosen) return chosen;
    const char *names = getenv("IRC_WASI_ENV");
    char **next = chosen = calloc(measure(environ).count + 1, sizeof *chosen);
    if (!chosen) stop("error", "cannot allocate the module's environment");
    for (char **entry = environ; names && *entry; entry++) {
        if (is_named(*entry, names) && !(*next++ = strdup(*entry)))
            stop("error", "cannot allocate the module's environment");
    }
    return chosen;
}

uint32_t WASI(args_sizes_get)(uint32_t count, uint32_t bytes) { return put_sizes(arguments, count, bytes); }
uint32_t WASI(args_get)(uint32_t pointers, uint32_t text) { return put_strings(arguments, pointers, text); }
uint32_t WASI(environ_sizes_get)(uint32_t count, uint32_t bytes) { return put_sizes(variables(), count, bytes); }
uint32_t WASI(environ_get)(uint32_t pointers, uint32_t text) { return put_strings(variables(), pointers, text); }

static uint32_t put_time(int (*query)(clockid_t, struct timespec *), uint32_t clock, uint32_t out) {
    const clockid_t clocks[] = {CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_PROCESS_CPUTIME_ID, CLOCK_THREAD_CPUTIME_ID};
    struct timespec time;
    if (clock >= sizeof clocks / sizeof *clocks) return WASI_EINVAL;
    if (query(clocks[clock], &time)) return host_error();
    return put(out, 8, (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec);
}

uint32_t WASI(clock_res_get)(uint32_t clock, uint32_t out) { return put_time(clock_getres, clock, out); }

uint32_t WASI(clock_time_get)(uint32_t clock, uint64_t precision UNUSED, uint32_t out) {
    return put_time(clock_gettime, clock, out);
}

uint32_t WASI(random_get)(uint32_t address, uint32_t count) {
    uint8_t *bytes = guest(address, count);
    if (!bytes) return WASI_EFAULT;
    for (uint32_t step; count; bytes += step, count -= step) {
        step = count < MAX_ENTROPY_BYTES ? count : MAX_ENTROPY_BYTES;
        if (getentropy(bytes, step)) return host_error();
    }
    return WASI_SUCCESS;
}

_Noreturn void WASI(proc_exit)(uint32_t status) { exit((int)status); }

static uint32_t rights(uint32_t fd) { return fd >= STREAMS || closed[fd] ? 0 : fd == 0 ? RIGHT_READ : RIGHT_WRITE; }

/* Only the guest loses the stream: the host still needs it to report a trap. */
uint32_t WASI(fd_close)(uint32_t fd) {
    if (!rights(fd)) return WASI_EBADF;
    closed[fd] = 1;
    return WASI_SUCCESS;
}

uint32_t WASI(fd_fdstat_get)(uint32_t fd, uint32_t out) {
    uint8_t *status = guest(out, FDSTAT_BYTES);
    if (!rights(fd)) return WASI_EBADF;
    if (!status) return WASI_EFAULT;
    memset(status, 0, FDSTAT_BYTES);
    status[0] = isatty((int)fd) ? FILETYPE_CHARACTER_DEVICE : FILETYPE_UNKNOWN;
    return put(out + 8, 8, rights(fd));
}

/* EBADF is how the guest's C library learns that it has been given no directories. */
uint32_t WASI(fd_prestat_get)(uint32_t fd UNUSED, uint32_t out UNUSED) { return WASI_EBADF; }

static uint32_t transfer(uint32_t right, uint32_t fd, uint32_t vectors, uint32_t count, uint32_t total_out) {
    const uint8_t *vector = guest(vectors, IOVEC_BYTES * (uint64_t)count);
    uint32_t total = 0;
    if (rights(fd) != right) return WASI_EBADF;
    if (!vector || !guest(total_out, 4)) return WASI_EFAULT;
    for (; count--; vector += IOVEC_BYTES) {
        uint32_t size = get32(vector + 4);
        uint8_t *bytes = guest(get32(vector), size);
        ssize_t moved;
        if (!bytes && !total) return WASI_EFAULT;
        if (!bytes || size > UINT32_MAX - total) break;
        do moved = right == RIGHT_READ ? read((int)fd, bytes, size) : write((int)fd, bytes, size);
        while (moved < 0 && errno == EINTR);
        if (moved < 0 && !total) return host_error();
        if (moved > 0) total += (uint32_t)moved;
        /* A second read could wait for input that the guest has no need of yet. */
        if (moved < (ssize_t)size || (right == RIGHT_READ && total)) break;
    }
    return put(total_out, 4, total);
}

uint32_t WASI(fd_read)(uint32_t fd, uint32_t vectors, uint32_t count, uint32_t total_out) {
    return transfer(RIGHT_READ, fd, vectors, count, total_out);
}

uint32_t WASI(fd_write)(uint32_t fd, uint32_t vectors, uint32_t count, uint32_t total_out) {
    return transfer(RIGHT_WRITE, fd, vectors, count, total_out);
}

WEAK void wasm_instantiate_main(void);
WEAK void wasm_func_main___start(void);

/* A host's own main takes the place of this one. */
WEAK int main(int argc UNUSED, char **argv) {
    arguments = argv;
    if (!wasm_instantiate_main) stop("error", "no module named main is linked in");
    wasm_instantiate_main();
    if (wasm_func_main___start) wasm_func_main___start();
    return 0;
}
