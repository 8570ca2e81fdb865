/* Runs `large` on a stack whose guard is one page, with writable memory below it. Exits with 0 if the guard is hit. */
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

void large(void);
static void stopped(int signal) { _exit(0); }

int main(void) {
    static char spare[1 << 16];
    static ucontext_t here, there;
    sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = stopped, .sa_flags = SA_ONSTACK}, 0);
    char *memory = mmap(0, 64 << 12, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(memory + (59 << 12), 1 << 12, PROT_NONE);
    getcontext(&there);
    there.uc_stack = (stack_t){.ss_sp = memory + (60 << 12), .ss_size = 4 << 12};
    there.uc_link = &here;
    makecontext(&there, large, 0);
    swapcontext(&here, &there);
    return 1;
}
