#include "log.h"
#include <zstd.h>

static size_t or_zero(size_t result) { return ZSTD_isError(result) ? 0 : result; }

static size_t pack(char *to, size_t room, char *from, size_t size, int level) {
    return or_zero(ZSTD_compress(to, room, from, size, level));
}

static size_t unpack(char *to, size_t room, char *from, size_t size) {
    return or_zero(ZSTD_decompress(to, room, from, size));
}

int main(void) { return round_trips(2500000, 1, 13); }
