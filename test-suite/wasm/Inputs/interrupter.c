/* Makes standard input a pipe, and interrupts every system call with a timer that feeds the pipe when asked to. */
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

static int ends[2];
static volatile sig_atomic_t ticks_left;

static void tick(int number) {
    (void)number;
    if (ticks_left && !--ticks_left && write(ends[1], "late", 4) == 4) close(ends[1]);
}

void wasm_func_host__send_later(void) { ticks_left = 3; }

__attribute__((constructor)) static void start(void) {
    if (pipe(ends) || dup2(ends[0], 0)) _exit(1);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = tick}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 5000}, {0, 5000}}, NULL);
}
