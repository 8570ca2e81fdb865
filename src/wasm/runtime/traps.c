/* How a module stops: by a trap, by exiting or by filling the stack. Each ends the process, or a host's irc_wasm_try. */
#define USUAL_STACK_BYTES (8u << 20)
#define MAX_STACK_BYTES (256u << 20)
#define GUARD_BYTES (1u << 20)
#define SIGNAL_STACK_BYTES (128u << 10)
#define FAILURE_STATUS 134

/* A function whose frame lies below this address traps instead of making a call. */
__attribute__((visibility("hidden"))) uintptr_t irc_wasm_stack_limit;
uint32_t irc_wasm_exit_status;

/* The innermost irc_wasm_try of this thread, and what has ended it. */
static _Thread_local sigjmp_buf *catcher;
static _Thread_local const char *caught;

const char *irc_wasm_try(void (*call)(void *), void *data) {
    sigjmp_buf here, *const outer = catcher;
    if (!sigsetjmp(here, 0)) {
        catcher = &here;
        call(data);
        caught = NULL;
    }
    catcher = outer;
    return caught;
}

static void offer_to_host(const char *reason) {
    caught = reason;
    if (catcher) siglongjmp(*catcher, 1);
}

static _Noreturn void stop(const char *kind, const char *reason) {
    offer_to_host(reason);
    fprintf(stderr, "%s: %s\n", kind, reason);
    exit(FAILURE_STATUS);
}

_Noreturn void irc_wasm_trap(const char *reason) { stop("trap", reason); }

/* The system keeps only the low byte of a status, which would make a success of 256. */
static _Noreturn void leave(uint32_t status) {
    irc_wasm_exit_status = status;
    offer_to_host("exit");
    exit(status && !(uint8_t)status ? EXIT_FAILURE : (uint8_t)status);
}

static uintptr_t stack_bytes;

/* A frame that outgrows the stack faults a little past its end, as it touches each page in turn. Any other fault ends
 * the program as it would have without this handler. */
static void on_fault(int number, siginfo_t *fault, void *context UNUSED) {
    if (fault->si_code > 0 && irc_wasm_stack_limit - (uintptr_t)fault->si_addr <= stack_bytes + GUARD_BYTES)
        irc_wasm_trap("call stack exhausted");
    signal(number, SIG_DFL);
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
    /* A trap that is caught never returns from the handler, so the signal must not be blocked there. */
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    sigaction(SIGSEGV, &action, NULL);
}

/* Gives WebAssembly half of the stack. The rest is for the host, and for the frame that crosses the limit. */
void irc_wasm_find_stack_limit(void) {
    struct rlimit stack;
    if (getrlimit(RLIMIT_STACK, &stack) || stack.rlim_cur == RLIM_INFINITY) stack.rlim_cur = USUAL_STACK_BYTES;
    if (stack.rlim_cur > MAX_STACK_BYTES) stack.rlim_cur = MAX_STACK_BYTES;
    stack_bytes = (uintptr_t)stack.rlim_cur;
    if (!irc_wasm_stack_limit) irc_wasm_stack_limit = (uintptr_t)&stack - stack_bytes / 2;
    irc_wasm_guard_stack();
}
