/* Arguments, variables, clocks, random bytes and the end of the process. */
enum { MAX_ENTROPY_BYTES = 256, SIGNALLED_STATUS = 128 };

static char *const *arguments, *const *variables;

void irc_wasi_set_arguments(char *const *list) { arguments = list; }

void irc_wasi_set_variables(char *const *list) {
    static char *const none[] = {NULL};
    variables = list ? list : none;
}

typedef struct { uint32_t count, bytes; } list_size;

static list_size measure(char *const *list) {
    list_size size = {0, 0};
    for (; list && *list; list++, size.count++) size.bytes += (uint32_t)strlen(*list) + 1;
    return size;
}

static uint32_t put_sizes(char *const *list, uint32_t count_out, uint32_t bytes_out) {
    list_size size = measure(list);
    TRY(put(count_out, 4, size.count));
    return put(bytes_out, 4, size.bytes);
}

static uint32_t put_strings(char *const *list, uint32_t pointers, uint32_t text) {
    list_size size = measure(list);
    if (!guest(pointers, 4 * (uint64_t)size.count) || !guest(text, size.bytes)) return WASI_EFAULT;
    for (uint32_t index = 0; index < size.count; index++) {
        uint32_t bytes = (uint32_t)strlen(list[index]) + 1;
        put(pointers + 4 * index, 4, text);
        memcpy(guest_memory->base + text, list[index], bytes);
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

/* The host's list, or else copies of the variables that IRC_WASI_ENV names. They are taken once, so that their sizes
 * hold for a later call. */
static char *const *environment(void) {
    if (variables) return variables;
    const char *names = secure_getenv("IRC_WASI_ENV");
    char **next = calloc(measure(environ).count + 1, sizeof *next);
    if (!(variables = next)) stop("error", "cannot allocate the module's environment");
    for (char **entry = environ; names && *entry; entry++) {
        if (is_named(*entry, names) && !(*next++ = strdup(*entry)))
            stop("error", "cannot allocate the module's environment");
    }
    return variables;
}

uint32_t WASI(args_sizes_get)(uint32_t count, uint32_t bytes) { return put_sizes(arguments, count, bytes); }
uint32_t WASI(args_get)(uint32_t pointers, uint32_t text) { return put_strings(arguments, pointers, text); }
uint32_t WASI(environ_sizes_get)(uint32_t count, uint32_t bytes) { return put_sizes(environment(), count, bytes); }
uint32_t WASI(environ_get)(uint32_t pointers, uint32_t text) { return put_strings(environment(), pointers, text); }

/* In WASI's order. */
static const clockid_t clocks[] = {CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_PROCESS_CPUTIME_ID, CLOCK_THREAD_CPUTIME_ID};

static uint32_t put_time(int (*query)(clockid_t, struct timespec *), uint32_t clock, uint32_t out) {
    struct timespec time;
    if (clock >= COUNT(clocks)) return WASI_EINVAL;
    TRY(SYSTEM(query(clocks[clock], &time)));
    return put(out, 8, guest_time(time));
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
        TRY(SYSTEM(getentropy(bytes, step)));
    }
    return WASI_SUCCESS;
}

uint32_t WASI(sched_yield)(void) { return SYSTEM(sched_yield()); }

_Noreturn void WASI(proc_exit)(uint32_t status) { leave(status); }

/* The signal has its usual effect on the guest alone: the host never gets it. */
uint32_t WASI(proc_raise)(uint32_t number) {
    enum { NONE, PIPE = 13, CHLD = 16, CONT, STOP, TSTP, TTIN, TTOU, URG, WINCH = 27, SYS = 30 };
    switch (number) {
    case NONE: case PIPE: case CHLD: case CONT: case URG: case WINCH: return WASI_SUCCESS;
    case STOP: case TSTP: case TTIN: case TTOU: return WASI_ENOTSUP;
    default: if (number > SYS) return WASI_EINVAL;
    }
    leave(SIGNALLED_STATUS + number);
}
