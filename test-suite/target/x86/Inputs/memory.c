#include "edges.h"

u32 cell;
void subtract_from(u32 *, u32);
int has_flag(u16 *);

u32 subtracted(u32 a, u32 b) {
    u32 pair[] = {0, a};
    subtract_from(pair, b);
    return pair[1];
}

int flagged(u32 a, u32 b) { return has_flag(&(u16){a * b}); }

int main(void) {
    u32 before = 0, now;
    INTEGERS(int, element, u32, ((int[]){-1, 4, -9, 16})[a & 3])
    INTEGERS(u32, subtracted, u32, a - b)
    INTEGERS(int, flagged, u32, a * b & 1024 ? 3 : 8)
    INTEGERS(u32, replaced, u32, (now = before ^ b, before = a, now))
    INTEGERS(u32, atomics, u32, (u8)(a - b | 3) << 8 | (u8)((a - b | 3) ^ a))
    return verdict();
}
