/* Calls each function of the exported table "cases" in a copy of the fresh instance, and prints its i64 or its trap. */
#include <stdint.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

struct function { uint64_t (*code)(void); };
struct table { struct function **elements; uint32_t size, max_size; };
extern struct table *const wasm_table_main__cases;
void wasm_instantiate_main(void);
__attribute__((weak)) void wasm_instantiate_lib(void);

int main(void) {
    if (wasm_instantiate_lib) wasm_instantiate_lib();
    wasm_instantiate_main();
    dup2(1, 2);
    for (uint32_t index = 0; index < wasm_table_main__cases->size; index++) {
        int status;
        if (!fork()) return printf("= %llx\n", (unsigned long long)wasm_table_main__cases->elements[index]->code()) < 0;
        if (wait(&status) < 0 || !WIFEXITED(status)) return 1;
    }
    return 0;
}
