#include <unwind.h>

#include "edges.h"

int main(void);

static _Unwind_Reason_Code visit(struct _Unwind_Context *frame, void *found) {
    *(int *)found |= _Unwind_GetRegionStart(frame) == (uintptr_t)main;
    return _URC_NO_REASON;
}

u32 inspect(u32 value) {
    int found = 0;
    _Unwind_Backtrace(visit, &found);
    return value + (found && ((uintptr_t)__builtin_frame_address(0) + 2 * sizeof(void *)) % 16 == 0);
}

int main(void) {
    INTEGERS(u32, red_zone, u32, a)
    INTEGERS(u32, framed_leaf, u32, b)
    INTEGERS(u32, early_exit, u32, a ? a + 1 ^ b : b)
    INTEGERS(u32, large_frame, u32, a - b - 1)
    INTEGERS(u32, growing_frame, u32, a - b - 1)
    INTEGERS(u32, sibling, u32, b + 1)
    INTEGERS(u32, guarded, u32, a)
    return verdict();
}
