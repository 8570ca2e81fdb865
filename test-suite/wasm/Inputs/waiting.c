/* Sleeps and polls. Descriptor 0 is a pipe that stays empty until the module has slept. */
#include "expect.h"

enum { MILLISECOND = 1000000 };
static __wasi_event_t events[3];
static __wasi_size_t count;

static __wasi_timestamp_t now(void) {
    __wasi_timestamp_t time;
    OK(clock_time_get(__WASI_CLOCKID_MONOTONIC, 1, &time));
    return time;
}

static __wasi_subscription_t on_clock(__wasi_userdata_t data, __wasi_timestamp_t time, int flags) {
    return (__wasi_subscription_t){data, {__WASI_EVENTTYPE_CLOCK, {.clock = {__WASI_CLOCKID_MONOTONIC, time, 0, flags}}}};
}

static __wasi_subscription_t on_file(__wasi_userdata_t data, int kind, __wasi_fd_t fd) {
    return (__wasi_subscription_t){data, {kind, {.fd_read = {fd}}}};
}

#define POLL(first, second) OK(poll_oneoff((__wasi_subscription_t[]){first, second}, events, 2, &count))

__attribute__((import_module("host"), import_name("send_later"))) void send_later(void);

int main(void) {
    const __wasi_subscription_t input = on_file(2, __WASI_EVENTTYPE_FD_READ, 0), never = on_clock(3, -1, 0);
    uint8_t text[16];
    __wasi_timestamp_t start = now();
    POLL(input, on_clock(0x1122334455667788, 30 * MILLISECOND, 0));
    EXPECT(1, count);
    EXPECT(0x1122334455667788, events[0].userdata);
    EXPECT(1, now() >= start + 30 * MILLISECOND);
    POLL(never, on_clock(1, start + 60 * MILLISECOND, __WASI_SUBCLOCKFLAGS_SUBSCRIPTION_CLOCK_ABSTIME));
    EXPECT(1, now() >= start + 60 * MILLISECOND);
    FAILS(INVAL, poll_oneoff(&never, events, 0, &count));
    POLL(on_file(4, __WASI_EVENTTYPE_FD_WRITE, 1), on_file(5, __WASI_EVENTTYPE_FD_READ, 77));
    EXPECT(2, count);
    EXPECT(__WASI_EVENTTYPE_FD_WRITE, events[0].type);
    EXPECT(__WASI_ERRNO_BADF, events[1].error);
    OK(fd_fdstat_set_flags(0, __WASI_FDFLAGS_NONBLOCK));
    FAILS(AGAIN, fd_read(0, &(__wasi_iovec_t){text, 16}, 1, &count));
    OK(fd_fdstat_set_flags(0, 0));
    FAILS(SPIPE, fd_seek(0, 1, __WASI_WHENCE_SET, &start));
    send_later();
    OK(fd_read(0, (__wasi_iovec_t[]){{text, 1}, {text + 1, 1}}, 2, &count));
    EXPECT(0, count - 2 | memcmp(text, "la", 2));
    POLL(never, input);
    EXPECT(2, events[0].fd_readwrite.nbytes);
    OK(fd_read(0, (__wasi_iovec_t[]){{text, 2}, {text + 2, 14}}, 2, &count));
    EXPECT(2, count);
    POLL(never, input);
    EXPECT(__WASI_EVENTRWFLAGS_FD_READWRITE_HANGUP, events[0].fd_readwrite.flags);
    OK(sched_yield());
    puts("all is well");
}
