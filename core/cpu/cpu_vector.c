/*
 * Asks Linux whether a RISC-V, POWER or s390x processor has the `vector` back end's instructions.
 * Each architecture's variable can hide them, in OpenSSL's syntax. Linux's constants are written
 * out, because older C libraries lack their names.
 */
#define _DEFAULT_SOURCE /* for syscall() */

#include "cpu/cpu_vector.h"

#include <stdbool.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#if defined(__riscv)

const char *const lea_capability_variable = "OPENSSL_riscvcap";

/*
 * AT_HWCAP says whether this process may use V. But vendors' kernels also set that bit for version
 * 0.7, which is incompatible. The system call riscv_hwprobe reports only version 1.0.
 */
static lea_features features_of_processor(void)
{
    const long riscv_hwprobe = 258;
    const uint64_t version_1_of_v = 1 << 2;
    struct {
        int64_t key;
        uint64_t value;
    } extensions = {.key = 4};

    if ((getauxval(AT_HWCAP) >> ('V' - 'A') & 1) == 0 ||
        syscall(riscv_hwprobe, &extensions, 1L, 0L, NULL, 0L) != 0 ||
        (extensions.value & version_1_of_v) == 0)
        return 0;
    return LEA_HAS_VECTORS | (lea_riscv_vector_bytes() >= 32 ? LEA_HAS_WIDE_VECTORS : 0U);
}

/* The value names every extension that may be used, as in "rv64gc_v_zbb". */
static bool allows_vectors(const char *capabilities)
{
    return strstr(capabilities, "_v") != NULL || strstr(capabilities, "_V") != NULL;
}

#elif defined(__powerpc64__)

const char *const lea_capability_variable = "OPENSSL_ppccap";

static lea_features features_of_processor(void)
{
    const bool has_vsx = (getauxval(AT_HWCAP) & 0x80) != 0;
    const bool is_power9 = (getauxval(AT_HWCAP2) & 0x800000) != 0;

    return has_vsx && is_power9 ? LEA_HAS_VECTORS : 0;
}

/* The value is a mask of the features that may be used. */
static bool allows_vectors(const char *capabilities)
{
    const uint64_t altivec_and_power9 = 1 << 1 | 1 << 4;

    return (lea_parse_number(capabilities) & altivec_and_power9) == altivec_and_power9;
}

#else

const char *const lea_capability_variable = "OPENSSL_s390xcap";

static lea_features features_of_processor(void)
{
    const unsigned long vector_facility = 1 << 11;

    return (getauxval(AT_HWCAP) & vector_facility) != 0 ? LEA_HAS_VECTORS : 0;
}

/* Of the value's forms, this reads the one that names a machine to act as, such as "z196". */
static bool allows_vectors(const char *capabilities)
{
    static const char *const before_z13[] = {"z9", "z10", "z196", "zEC12"}; /* z900 and z990 too */

    for (size_t i = 0; i < sizeof before_z13 / sizeof *before_z13; i++)
        if (strstr(capabilities, before_z13[i]) != NULL)
            return false;
    return true;
}

#endif

lea_features lea_probe_cpu(const char *capabilities)
{
    return capabilities == NULL || allows_vectors(capabilities) ? features_of_processor() : 0;
}
