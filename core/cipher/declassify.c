#include "cipher/constant_time.h"

/* Alone in its file, so that it stays a call, which a test under Valgrind intercepts by name. */
__attribute__((noinline)) uint32_t lea_declassify(uint32_t verdict)
{
    return lea_opaque(verdict);
}
