/* What all of WASI's calls share: error numbers, and the guest's memory, which is little-endian and unaligned.
 * A call checks its pointers before it has any effect, and gives EFAULT for one that is out of bounds. */
#define WASI(name) wasm_func_wasi_snapshot_preview1__##name
#define NANOSECONDS 1000000000u

/* In WASI's order, from 1 on. */
#define ERRORS(X) \
    X(E2BIG) X(EACCES) X(EADDRINUSE) X(EADDRNOTAVAIL) X(EAFNOSUPPORT) X(EAGAIN) X(EALREADY) X(EBADF) X(EBADMSG) \
    X(EBUSY) X(ECANCELED) X(ECHILD) X(ECONNABORTED) X(ECONNREFUSED) X(ECONNRESET) X(EDEADLK) X(EDESTADDRREQ) X(EDOM) \
    X(EDQUOT) X(EEXIST) X(EFAULT) X(EFBIG) X(EHOSTUNREACH) X(EIDRM) X(EILSEQ) X(EINPROGRESS) X(EINTR) X(EINVAL) X(EIO) \
    X(EISCONN) X(EISDIR) X(ELOOP) X(EMFILE) X(EMLINK) X(EMSGSIZE) X(EMULTIHOP) X(ENAMETOOLONG) X(ENETDOWN) \
    X(ENETRESET) X(ENETUNREACH) X(ENFILE) X(ENOBUFS) X(ENODEV) X(ENOENT) X(ENOEXEC) X(ENOLCK) X(ENOLINK) X(ENOMEM) \
    X(ENOMSG) X(ENOPROTOOPT) X(ENOSPC) X(ENOSYS) X(ENOTCONN) X(ENOTDIR) X(ENOTEMPTY) X(ENOTRECOVERABLE) X(ENOTSOCK) \
    X(ENOTSUP) X(ENOTTY) X(ENXIO) X(EOVERFLOW) X(EOWNERDEAD) X(EPERM) X(EPIPE) X(EPROTO) X(EPROTONOSUPPORT) \
    X(EPROTOTYPE) X(ERANGE) X(EROFS) X(ESPIPE) X(ESRCH) X(ESTALE) X(ETIMEDOUT) X(ETXTBSY) X(EXDEV)
#define GUEST_ERROR(name) WASI_##name,
#define HOST_ERROR(name) name,
enum { WASI_SUCCESS, ERRORS(GUEST_ERROR) WASI_ENOTCAPABLE };

static uint32_t guest_error(int number) {
    static const int numbers[] = {0, ERRORS(HOST_ERROR)};
    for (uint32_t index = 0; index < COUNT(numbers); index++)
        if (numbers[index] == number) return index;
    return WASI_EIO;
}

/* Returns the error of `step` from the function, if it has one. */
#define TRY(step) do { uint32_t error_ = (step); if (error_) return error_; } while (0)
/* The guest has no signals, so a call that one of the host's interrupts starts again. */
#define RETRY(call) __extension__({ __typeof__(call) got_; do got_ = (call); while (got_ < 0 && errno == EINTR); got_; })
/* The guest's error for a system call that gives a negative result when it fails. */
#define SYSTEM(call) (RETRY(call) < 0 ? guest_error(errno) : (uint32_t)WASI_SUCCESS)

static const irc_wasm_memory *guest_memory;

/* The host's pointer for `count` bytes of the guest's memory, or null if it does not have them. */
static uint8_t *guest(uint32_t address, uint64_t count) {
    return guest_memory && address + count <= guest_memory->size ? guest_memory->base + address : NULL;
}

static uint64_t get(const uint8_t *bytes, unsigned count) {
    uint64_t value = 0;
    while (count--) value = value << 8 | bytes[count];
    return value;
}

static void set(uint8_t *bytes, unsigned count, uint64_t value) {
    for (; count--; value >>= 8) *bytes++ = (uint8_t)value;
}

static uint32_t put(uint32_t address, unsigned count, uint64_t value) {
    uint8_t *bytes = guest(address, count);
    if (!bytes) return WASI_EFAULT;
    set(bytes, count, value);
    return WASI_SUCCESS;
}

/* The sum, or the last time that WASI has. */
static uint64_t later(uint64_t time, uint64_t span) { return time > UINT64_MAX - span ? UINT64_MAX : time + span; }

/* WASI has no time before 1970 or after 2554. */
static uint64_t guest_time(struct timespec time) {
    if (time.tv_sec < 0) return 0;
    if ((uint64_t)time.tv_sec > UINT64_MAX / NANOSECONDS) return UINT64_MAX;
    return later((uint64_t)time.tv_sec * NANOSECONDS, (uint64_t)time.tv_nsec);
}

static struct timespec host_time(uint64_t time) {
    return (struct timespec){.tv_sec = (time_t)(time / NANOSECONDS), .tv_nsec = (long)(time % NANOSECONDS)};
}
