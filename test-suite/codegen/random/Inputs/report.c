/* What both sides of a test of conventions call. */
#include <stdio.h>

void report(int failed) {
    if (failed == -2) puts("done");
    if (failed >= 0) printf("%d\n", failed), fflush(stdout);
}

/* Overwrites what a C function may. */
void scribble(void) {
#ifdef __x86_64__
    __asm__ volatile(".irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11\n mov $-1, %\\r\n .endr\n"
                     ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n pcmpeqd %xmm\\n, %xmm\\n\n .endr");
#elif __i386__
    __asm__ volatile(".irp r, eax, ecx, edx\n mov $-1, %\\r\n .endr\n"
                     ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n pcmpeqd %xmm\\n, %xmm\\n\n .endr");
#endif
}
