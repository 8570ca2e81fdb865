/* Touches as many MiB of new memory as its argument says, which is all that the system does for a large input. */
#include <stdlib.h>
#include <sys/mman.h>

int main(int count, char **words) {
    if (count != 2)
        return 2;
    size_t bytes = (size_t)atol(words[1]) << 20;
    volatile char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return 1;
    /* As irc's allocator asks. */
    madvise((void *)memory, bytes, MADV_HUGEPAGE);
    for (size_t at = 0; at < bytes; at += 4096)
        memory[at] = 1;
    return 0;
}
