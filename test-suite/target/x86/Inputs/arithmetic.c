#include "edges.h"

int main(void) {
    int product;
    INTEGERS(u32, scaled_sum, u32, a + 4 * b + 12)
    INTEGERS(u32, times_45, u32, a * 45)
    INTEGERS(u64, times_1000, u64, a * 1000)
    INTEGERS(u64, widened_sum, u32, a + b)
    INTEGERS(u64, low_half, u64, (u32)a)
    INTEGERS(u64, wide_sum, u64, a + b)
    INTEGERS(u64, wide_shift, u64, a << b % 64)
    INTEGERS(u32, rotated, u32, a << b % 32 | a >> -b % 32)
    INTEGERS(int, divided, int, (a >> 1) % (b | 1))
    INTEGERS(u64, tenth, u64, a / 10)
    INTEGERS(u32, highest_bit, u32, 31 - __builtin_clz(a | 1))
    INTEGERS(u64, zeros, u64, (a ? __builtin_clzll(a) : 64) << 8 | (b ? __builtin_ctzll(b) : 64))
    INTEGERS(int, checked_product, int, __builtin_mul_overflow(a, b, &product) ? 77 : product)
    INTEGERS(u32, checked_sum, u32, a + b < a ? 77 : a + b)
    return verdict();
}
