/* poll_oneoff, which is also how the guest sleeps. */
enum { SUBSCRIPTION_BYTES = 48, EVENT_BYTES = 32, ON_CLOCK = 0, ON_READ, ON_WRITE, ABSOLUTE_TIME = 1, HANGUP = 1 };
/* A longer wait is made in steps, so that it fits any time_t and notices a clock that is set. */
#define MAX_WAIT (60 * (uint64_t)NANOSECONDS)

typedef struct {
    uint64_t user_data, deadline;
    clockid_t clock;
    /* Its entry in the list that the system is given, if it is a sound subscription to a file. */
    const struct pollfd *watched;
    uint32_t kind, error;
} subscription;

static uint64_t now(clockid_t clock) {
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return guest_time(time);
}

/* A span is measured on the clock that is never set. No processor time passes during a wait. */
static uint32_t set_deadline(subscription *wanted, const uint8_t *bytes) {
    uint64_t clock = get(bytes + 16, 4), time = get(bytes + 24, 8), flags = get(bytes + 40, 2);
    if (clock >= COUNT(clocks) || flags > ABSOLUTE_TIME) return WASI_EINVAL;
    if (clocks[clock] != CLOCK_REALTIME && clocks[clock] != CLOCK_MONOTONIC) return WASI_ENOTSUP;
    wanted->clock = flags ? clocks[clock] : CLOCK_MONOTONIC;
    wanted->deadline = flags ? time : later(now(CLOCK_MONOTONIC), time);
    return WASI_SUCCESS;
}

/* Each descriptor has one entry, however often it is named, since the system limits their number. */
static uint32_t watch(subscription *wanted, uint32_t fd, struct pollfd *watched) {
    FIND(file, fd, POLL_FD_READWRITE | (wanted->kind == ON_READ ? FD_READ : FD_WRITE));
    watched[fd].fd = file->host;
    watched[fd].events |= wanted->kind == ON_READ ? POLLIN : POLLOUT;
    wanted->watched = &watched[fd];
    return WASI_SUCCESS;
}

/* How long until `wanted` has its event, as far as is known: 0 if it has. */
static uint64_t time_left(const subscription *wanted) {
    if (wanted->error) return 0;
    if (wanted->watched) return wanted->watched->revents & ~(wanted->kind == ON_READ ? POLLOUT : POLLIN) ? 0 : MAX_WAIT;
    uint64_t time = now(wanted->clock);
    return time < wanted->deadline ? wanted->deadline - time : 0;
}

static uint64_t readable_bytes(int host) {
    struct stat status;
    int waiting;
    if (fstat(host, &status) || !S_ISREG(status.st_mode)) return ioctl(host, FIONREAD, &waiting) ? 0 : (uint64_t)waiting;
    off_t here = lseek(host, 0, SEEK_CUR);
    return here < status.st_size ? (uint64_t)(status.st_size - here) : 0;
}

static void set_event(uint8_t *bytes, const subscription *wanted) {
    int seen = wanted->watched ? wanted->watched->revents : 0;
    set(bytes, 8, wanted->user_data);
    set(bytes + 8, 2, seen & POLLNVAL ? WASI_EBADF : wanted->error);
    set(bytes + 10, 6, wanted->kind);
    set(bytes + 16, 8, seen && wanted->kind == ON_READ ? readable_bytes(wanted->watched->fd) : 0);
    set(bytes + 24, 8, seen & (POLLHUP | POLLERR) ? HANGUP : 0);
}

/* Waits until there is an event, and writes all that there are. */
static uint32_t await_events(const subscription *list, uint32_t count, struct pollfd *watched, uint8_t *events,
                             uint32_t *happened) {
    while (!*happened) {
        uint64_t wait = MAX_WAIT;
        for (uint32_t index = 0; index < count; index++) {
            uint64_t left = time_left(&list[index]);
            if (left < wait) wait = left;
        }
        struct timespec span = host_time(wait);
        if (ppoll(watched, descriptor_count, &span, NULL) < 0 && errno != EINTR) return guest_error(errno);
        for (uint32_t index = 0; index < count; index++)
            if (!time_left(&list[index])) set_event(events + (size_t)EVENT_BYTES * (*happened)++, &list[index]);
    }
    return WASI_SUCCESS;
}

static uint32_t read_subscriptions(const uint8_t *bytes, uint32_t count, subscription *wanted, struct pollfd *watched) {
    for (uint32_t fd = 0; fd < descriptor_count; fd++) watched[fd].fd = -1;
    for (; count--; bytes += SUBSCRIPTION_BYTES, wanted++) {
        wanted->user_data = get(bytes, 8);
        wanted->kind = bytes[8];
        if (wanted->kind > ON_WRITE) return WASI_EINVAL;
        if (wanted->kind == ON_CLOCK) wanted->error = set_deadline(wanted, bytes);
        else wanted->error = watch(wanted, (uint32_t)get(bytes + 16, 4), watched);
    }
    return WASI_SUCCESS;
}

uint32_t WASI(poll_oneoff)(uint32_t subscriptions, uint32_t events_out, uint32_t count, uint32_t out) {
    const uint8_t *bytes = guest(subscriptions, SUBSCRIPTION_BYTES * (uint64_t)count);
    uint8_t *events = guest(events_out, EVENT_BYTES * (uint64_t)count);
    if (!count) return WASI_EINVAL;
    if (!bytes || !events || !guest(out, 4)) return WASI_EFAULT;
    subscription *list = calloc(count, sizeof *list);
    struct pollfd *watched = calloc(descriptor_count, sizeof *watched);
    uint32_t happened = 0, error = list && watched ? read_subscriptions(bytes, count, list, watched) : WASI_ENOMEM;
    if (!error) error = await_events(list, count, watched, events, &happened);
    free(list);
    free(watched);
    return error ? error : put(out, 4, happened);
}
