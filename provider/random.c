#include "random.h"

#include <sys/random.h>

enum lea_status lea_random_bytes(uint8_t *out, size_t size)
{
    return getentropy(out, size) == 0 ? LEA_OK : LEA_NO_RANDOMNESS;
}
