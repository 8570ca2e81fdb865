#include "edges.h"

int main(void) {
    INTEGERS(int, below, u32, a < b)
    INTEGERS(int, byte_less, u32, (int8_t)a < (int8_t)b)
    INTEGERS(int, masked_less, u32, (a & 255) < 200)
    INTEGERS(int, larger_or_zero, int, a > b ? a : 0)
    INTEGERS(u32, difference_is_zero, u32, a == b ? b : a - b)
    INTEGERS(int, has_bit, u32, a >> b % 32 & 1 ? 5 : 9)
    INTEGERS(u32, plus_carry, u32, a + (a < b))
    INTEGERS(int, wide_greater, int64_t, a > b)
    INTEGERS(u64, wide_equal, u64, a == b ? -3 : a)
    INTEGERS(u32, chosen, u32, a == 0 ? b : a == 1 ? 2 * b : a == 2 ? -b : a == 7 ? 49 : -1)
    return verdict();
}
