#define _DEFAULT_SOURCE /* getentropy */

#include "base/random.h"

#ifdef _WIN32

#include <windows.h>

#include <bcrypt.h>

enum lea_reason lea_random_bytes(uint8_t *out, size_t size)
{
    const NTSTATUS status =
        BCryptGenRandom(NULL, out, (ULONG)size, BCRYPT_USE_SYSTEM_PREFERRED_RNG);

    return BCRYPT_SUCCESS(status) ? LEA_R_NONE : LEA_R_NO_RANDOMNESS;
}

#else

#include <sys/random.h> /* where macOS declares it */
#include <unistd.h>     /* and where musl does */

enum lea_reason lea_random_bytes(uint8_t *out, size_t size)
{
    return getentropy(out, size) == 0 ? LEA_R_NONE : LEA_R_NO_RANDOMNESS;
}

#endif
