/* What the three compressors share: a made-up server log to work on, and a round trip that is checked. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each returns the number of bytes that it wrote to `to`. */
static size_t pack(char *to, size_t room, char *from, size_t size, int level);
static size_t unpack(char *to, size_t room, char *from, size_t size);

static unsigned pick(unsigned below) {
    static unsigned state = 2463534242u;
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    return state % below;
}

static size_t write_log(char *text, size_t room) {
    static const char *const verbs[] = {"GET", "GET", "GET", "POST", "HEAD", "PUT"};
    static const char *const places[] = {"index", "cart/items", "search", "static/logo", "account/orders", "help"};
    size_t size = 0;
    for (unsigned clock = 0; size + 100 < room; clock += pick(40)) {
        unsigned host = pick(pick(250) + 1), verb = pick(6), place = pick(6), item = pick(pick(5000) + 1);
        size += sprintf(text + size, "%09u 10.0.0.%u %s /%s?id=%u %u\n", clock, host, verbs[verb], places[place], item,
                        item % 13 ? 200 : 404);
    }
    return size;
}

static int round_trips(size_t room, int low, int high) {
    char *text = malloc(room), *packed = malloc(room), *unpacked = malloc(room);
    size_t size = write_log(text, room);
    const int levels[] = {low, (low + high) / 2, high};
    for (int i = 0; i < 3; i++) {
        size_t packed_size = pack(packed, room, text, size, levels[i]);
        unsigned sum = 0;
        for (size_t at = 0; at < packed_size; at++) sum = sum * 33 + (unsigned char)packed[at];
        printf("level %d: %zu bytes became %zu, sum %08x\n", levels[i], size, packed_size, sum);
        if (unpack(unpacked, room, packed, packed_size) != size || memcmp(text, unpacked, size)) return 1;
    }
    return 0;
}
