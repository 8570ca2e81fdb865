#include "log.h"
#include <zlib.h>

static size_t pack(char *to, size_t room, char *from, size_t size, int level) {
    uLongf written = room;
    return compress2((Bytef *)to, &written, (Bytef *)from, size, level) == Z_OK ? written : 0;
}

static size_t unpack(char *to, size_t room, char *from, size_t size) {
    uLongf written = room;
    return uncompress((Bytef *)to, &written, (Bytef *)from, size) == Z_OK ? written : 0;
}

int main(void) { return round_trips(3000000, 1, 9); }
