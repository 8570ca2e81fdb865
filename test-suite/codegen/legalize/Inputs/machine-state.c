#include <assert.h>
#include <stdint.h>
#include <string.h>

void *thread(void), saves_all(void), fill(uint16_t *, int), *copy_and_retain(void *, const void *);
int misses_array(int);
uint64_t cycles(void);

void takes_many(void *array, ...) {}
void *objc_retain(void *object) { return (char *)object + 1; }
void __llvm_memcpy_element_unordered_atomic_2(void *to, const void *from, size_t size) { memcpy(to, from, size); }

int main(void) {
    assert(thread() == __builtin_thread_pointer());
    assert(misses_array(40) == 0);
    saves_all();
    uint64_t start = cycles();
#ifndef __mips__ /* qemu's counter stands still. */
    assert(cycles() > start);
#endif

    uint16_t row[4] = {0}, copy[3] = {0};
    fill(row + 3, 0);
    fill(row, 3);
    assert(row[0] == 4660 && row[2] == 4660 && row[3] == 0);
    assert(copy_and_retain(copy, row) == (char *)copy + 1 && copy[1] == 4660 && copy[2] == 0);
}
