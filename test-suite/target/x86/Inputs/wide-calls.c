// Passes 256-bit vectors in registers, on the stack and to a variadic function. Half of it is under -DCALLEE.
#include <stdarg.h>
#include <stdio.h>

typedef int Wide __attribute__((vector_size(32)));
typedef double Doubles __attribute__((vector_size(32)));
Wide many(Wide a, double x, Wide b, Wide c, Wide d, Wide e, Wide f, Wide g, Wide h, int n, Wide i);
Doubles variadic(Doubles first, ...);

#ifdef CALLEE
Wide many(Wide a, double x, Wide b, Wide c, Wide d, Wide e, Wide f, Wide g, Wide h, int n, Wide i) {
    Wide held;
    __asm__("vpaddd %2, %1, %0" : "=x"(held) : "x"(a), "x"(b));
    printf("%g\n", x);
    return held - c + 2 * d + (e ^ f) + g * n + 3 * h + 5 * i;
}

Doubles variadic(Doubles first, ...) {
    va_list list;
    va_start(list, first);
    double scale = va_arg(list, double);
    return first + scale * va_arg(list, Doubles);
}
#else
int main(void) {
    Wide a = {1, 2, 3, 4, 5, 6, 7, 8}, sum = many(a, 0.5, a + 1, a + 2, a + 3, a + 4, a + 5, a + 6, a + 7, 9, a * a);
    Doubles d = {1, 2, 3, 4}, scaled = variadic(d, 10.0, d + 1);
    printf("%d %d %g %g\n", sum[0], sum[7], scaled[0], scaled[3]);
}
#endif
