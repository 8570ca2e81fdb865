/* Each LOOP runs for every count up to 70, on arrays that are apart and that overlap. A line says what --explain is
   to say of the loop that follows it. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LOOP(name, A, B) __attribute__((noinline)) uint64_t name(A *a, B *b, int n, int k)
typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
u32 table[80];

// WHY: it does 8 turns at once, after a check
LOOP(adds, u32, u32) { for (int i = 0; i < n; i++) a[i] += b[i] ^ k; return 0; }
// WHY-NEXT: it does 8 turns at once, after a check
LOOP(goes_down, u32, u32) { while (n--) a[n] = b[n + 1] - n; return 0; }
// WHY-NEXT: it does 8 turns at once, after a check
LOOP(reverses, u32, u32) { for (int i = 0; i < n; i++) a[i] = b[n - i] + 1; return 0; }
// WHY-NEXT: it does 16 turns at once, after a check
LOOP(steps_pointers, u16, u16) { u16 *p = a; while (p < a + n) *p++ = *b++ * 3; return p - a; }
// WHY-NEXT: it does 16 turns at once, after a check
LOOP(averages, u8, u8) { for (int i = 0; i < n; i++) a[i] = (a[i] + b[i] + 1) >> 1; return 0; }
// WHY-NEXT: it does 32 turns at once{{$}}
LOOP(capitalises, char, char) { for (int i = 0; i < n; i++) a[i] = a[i] >= 'a' && a[i] <= 'z' ? a[i] - 32 : a[i]; return 0; }
// WHY-NEXT: it does 16 turns at once, after a check
LOOP(clamps, u8, int16_t) { for (int i = 0; i < n; i++) { int v = b[i] >> 5; a[i] = v < 0 ? 0 : v > 255 ? 255 : v; } return 0; }
// WHY-NEXT: it does {{8|16}} turns at once{{$}}
LOOP(distances, u8, int8_t) { int s = k; for (int i = 0; i < n; i++) s += abs(a[i] - b[i]); return s; }
// WHY-NEXT: it does 8 turns at once{{$}}
LOOP(extremes, int, u32) {
    int most = k;
    u32 bits = 5;
    for (int i = 0; i < n; i++) most = a[i] > most ? a[i] : most, bits ^= b[i];
    return (uint64_t)most << 32 | bits;
}
// WHY-NEXT: it does 8 turns at once{{$}}
LOOP(sums_some, u32, u32) { u32 s = 1; for (int i = 0; i < n; i++) if (a[i] & 4) s -= a[i] + i; return s; }
// WHY-NEXT: it does 8 turns at once{{$}}
LOOP(flags, int, int) { int all = 1; for (int i = 0; i < n; i++) if (a[i] > 0x7c000000) all = 0; return all; }
// WHY-NEXT: it does 8 turns at once, after a check
LOOP(differences, u32, u32) { u32 last = k; for (int i = 0; i < n; i++) { u32 v = b[i]; a[i] = v - last, last = v; } return last; }
// WHY-NEXT: it does 8 turns at once, after a check
LOOP(keeps_last, u32, u32) { u32 v = 0; for (int i = 0; i < n; i++) v = b[i] >> 1, a[i] = v + 1; return v; }
// WHY-NEXT: it does 8 turns at once{{$}}
LOOP(leaves_early, u32, u32) { int i = 0; for (; i < n; i++) { if (i == 9 * k) break; a[i] += 7; } return i; }
// WHY-NEXT: it does 8 turns at once, after a check
LOOP(reads_one_place, u32, u32) { for (int i = 0; i < n; i++) a[i] += b[k]; return 0; }
// WHY-NEXT: it does 8 turns at once, after a check
LOOP(writes_one_place, u32, u32) { u32 s = 0; for (int i = 0; i < n; i++) s += b[i], a[k] = s; return s; }
// WHY-NEXT: it does 4 turns at once{{$}}
LOOP(reaches_back_four, u32, u32) { for (int i = 0; i < n; i++) a[i + 4] = a[i] + 1; return 0; }
// WHY-NEXT: it does 8 turns at once, after a check
LOOP(wraps_its_index, u32, u32) { u32 s = 0; u8 j = 200 + k; for (int i = 0; i < n; i++) s += a[j++]; return s; }
// WHY-NEXT: it does 8 turns at once, after a check
LOOP(looks_up_some, u32, u32) { u32 s = 0; for (int i = 0; i < n; i++) if (a[i] & 2) s += table[i + k]; return s; }
// WHY-NEXT: it does 8 turns at once, after a check
LOOP(stores_either_way, u32, u32) { for (int i = 0; i < n; i++) { u32 v = b[i]; if (v & 1) a[i] = v + k + i; else a[i] = v >> 3; } return 0; }
// WHY-NEXT: it does {{.*}} turns at once, after a check
LOOP(strides, int, int) { for (int i = 0; i < n; i++) a[2 * i] = 1e9f / (b[3 * i] | 1) / (k + 1) / 3; return 0; }
// WHY-NEXT: it does 8 turns at once, after a check
LOOP(takes_a_column, u32, u32) { for (long i = 0; i < n; i++) a[i] ^= (b[i * (k % 3 - 1) + 70] + k) >> 3; return 0; }
// WHY-NEXT: it does 8 turns at once, after a check
LOOP(meets_in_the_middle, u32, u32) { for (u32 *p = a, *q = a + n; p < q; p++, q--) { u32 t = *p; *p = *q, *q = t; } return 0; }
// WHY-NEXT: it does 8 turns at once{{$}}
LOOP(checks_a_sum, u32, u32) { for (long i = 0; i < n; i++) { if (i + k >= 60ul) return i; a[i] ^= 1; } return 0; }
// WHY-NEXT: it does 32 turns at once{{$}}
LOOP(holds_a_truth, u8, u8) { _Bool any = 0; for (int i = 0; i < n; i++) any |= a[i] == 7; return any; }
// WHY-NEXT: it does 32 turns at once{{$}}
LOOP(switches, u8, u8) { for (int i = 0; i < n; i++) { u8 c = a[i]; switch (c & 7) { case 1: case 5: c ^= 64; break; case 2: c += 9; } a[i] = c; } return 0; }
// WHY-NEXT: it does 16 turns at once{{$}}
LOOP(takes_digits, u8, u8) { for (int i = 0; i < n; i++) a[i] %= 10; return 0; }
// WHY-NEXT: it does 16 turns at once{{$}}
LOOP(is_not_unrolled, u8, u8) { for (int i = 0; i < 16; i++) a[i] += k; return 0; }

// WHY-NEXT: a turn depends on memory
LOOP(reaches_back_three, u32, u32) { for (int i = 0; i < n; i++) a[i + 3] = a[i] + 1; return 0; }
// WHY-NEXT: each turn needs what the one before has computed
LOOP(hashes, u32, u32) { u32 h = 0; for (int i = 0; i < n; i++) h = h * 31 + a[i]; return h; }
// WHY-NEXT: each turn needs what the one before has computed
LOOP(prefix_sums, u32, u32) { u32 s = 0; for (int i = 0; i < n; i++) a[i] = s += b[i]; return 0; }
// WHY-NEXT: it would reorder floats
LOOP(sums_floats, int, int) { float s = 0; for (int i = 0; i < n; i++) s += a[i] >> 4; return (int64_t)s; }
// WHY-NEXT: it stores on only some turns
LOOP(stores_some, u32, u32) { for (int i = 0; i < n; i++) if (a[i] & 1) a[i] = 0; return 0; }
// WHY-NEXT: it loads on only some turns
LOOP(loads_some, u32, u32) { u32 s = 0; for (int i = 0; i < n; i++) if (a[i] & 1) s += b[i]; return s; }
// WHY-NEXT: it divides on only some turns
LOOP(divides_some, u8, u8) { for (int i = 0; i < n; i++) a[i] = a[i] ? 200 / a[i] : 0; return 0; }
// WHY-NEXT: vectors would not be quicker
LOOP(divides, u32, u32) { for (int i = 0; i < n; i++) a[i] /= b[i] | 1; return 0; }
// WHY-NEXT: its turns cannot be counted
LOOP(searches, u8, u8) { int i = 0; while (i < n && a[i] > 9) i++; return i; }
// WHY-NEXT: an address does not move by a constant
LOOP(gathers, u32, u8) { for (int i = 0; i < n; i++) a[i] = table[b[i] & 63]; return 0; }

static void *const loops[] = {
    adds, goes_down, reverses, steps_pointers, averages, capitalises, clamps, distances, extremes, sums_some, flags,
    differences, keeps_last, leaves_early, reads_one_place, writes_one_place, reaches_back_four, wraps_its_index,
    looks_up_some, stores_either_way, strides, reaches_back_three, hashes, prefix_sums, sums_floats, stores_some,
    loads_some, divides_some, divides, searches, gathers, takes_a_column, meets_in_the_middle, checks_a_sum, holds_a_truth,
    switches, takes_digits, is_not_unrolled, 0,
};

int main(void) {
    static u32 first[600], memory[600];
    static const int apart[] = {300, 0, 1, -1, 3, -4, 7, 8, -8};
    u32 random = 1;
    for (int i = 0; i < 600; i++) table[i % 80] = first[i] = random = random * 1664525 + 1013904223 + (random >> 15);
    for (void *const *loop = loops; *loop; loop++) {
        uint64_t hash = 0;
        for (int n = 0; n <= 70; n++)
            for (int way = 0; way < 9; way++) {
                memcpy(memory, first, sizeof memory);
                hash += ((uint64_t (*)(void *, void *, int, int))*loop)(memory + 16, memory + 16 + apart[way], n, (n + way) % 8);
                for (int i = 0; i < 200; i++) hash = (hash ^ hash >> 31) * 1000003 + memory[i];
            }
        printf("%d %llx\n", (int)(loop - loops), (unsigned long long)hash);
    }
}
