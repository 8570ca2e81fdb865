#include "log.h"
#include <bzlib.h>

static size_t pack(char *to, size_t room, char *from, size_t size, int level) {
    unsigned written = room;
    return BZ2_bzBuffToBuffCompress(to, &written, from, size, level, 0, 0) == BZ_OK ? written : 0;
}

static size_t unpack(char *to, size_t room, char *from, size_t size) {
    unsigned written = room;
    return BZ2_bzBuffToBuffDecompress(to, &written, from, size, 0, 0) == BZ_OK ? written : 0;
}

int main(void) { return round_trips(1000000, 1, 9); }
