#include <stdint.h>
#include <stdio.h>

struct memory { char *base; size_t size; uint32_t max_pages; };
extern struct memory *const wasm_memory_main__memory;
extern int32_t *const wasm_global_main__copy;
extern int64_t *const wasm_global_lib__counter;
void wasm_instantiate_lib(void), wasm_instantiate_main(void);
void wasm_func_main__swapX20parts(double, float *, int32_t *);
float wasm_func_main__halve(float);

static int32_t offset = 12;
int32_t *const wasm_global_host__offset = &offset;

void wasm_func_host__split(double number, int32_t *whole, float *fraction) {
    *whole = (int32_t)number;
    *fraction = (float)(number - *whole);
}

int main(void) {
    float fraction;
    int32_t whole;
    wasm_instantiate_lib();
    wasm_instantiate_main();
    wasm_func_main__swapX20parts(7.25, &fraction, &whole);
    printf("%g %d\n", fraction, whole);
    printf("%g\n", wasm_func_main__halve(10));
    printf("%s %zu %d %d\n", wasm_memory_main__memory->base + offset, wasm_memory_main__memory->size,
           *wasm_global_main__copy, (int)*wasm_global_lib__counter);
    return 0;
}
