#include <stdio.h>

extern __thread int per_thread;
int sum(void);

int preempted(void) { return 20; }

int main(void) {
    per_thread = 300;
    printf("%d\n", sum());
}
