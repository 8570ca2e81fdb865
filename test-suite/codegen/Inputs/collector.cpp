#include <cstdint>
#include <cstdio>

struct Map {
    int32_t roots, described;
    const char *metadata[];
};

struct Record {
    Record *next;
    const Map *map;
    const char *roots[];
};

extern "C" {
extern Record *llvm_gc_root_chain;

// Prints the roots, which are strings, from the newest record to the oldest.
void collect() {
    for (Record *record = llvm_gc_root_chain; record; record = record->next) {
        for (int index = 0; index < record->map->roots; index++) {
            printf(index ? " " : "[");
            if (index < record->map->described) printf("%s=", record->map->metadata[index]);
            printf("%s", record->roots[index] ? record->roots[index] : "-");
        }
        printf("] ");
    }
    puts(llvm_gc_root_chain ? "" : "(none)");
}

void throw_int() { throw 1; }

void swallow(void (*function)()) try { function(); } catch (int) {}
}
