/* Asks the system what this Arm processor has: a program can't ask the processor itself. */
#include "cpu/cpu_arm.h"

#include <stddef.h>
#ifndef __APPLE__
#include <sys/auxv.h>
#endif

#include "cpu/cpu.h"

const char *const lea_capability_variable = "OPENSSL_armcap";

static lea_features features_of_processor(void)
{
#ifdef __APPLE__
    return LEA_ARM_NEON | LEA_ARM_PMULL; /* every arm64 Mac has both */
#elif defined(__aarch64__)
    const unsigned long has = getauxval(AT_HWCAP);
    const unsigned long hwcap2_sve2 = 1 << 1; /* older C libraries lack its name */

    return (has & HWCAP_ASIMD ? LEA_ARM_NEON : 0U) | (has & HWCAP_PMULL ? LEA_ARM_PMULL : 0U) |
           (has & HWCAP_SVE ? LEA_ARM_SVE : 0U) |
           (getauxval(AT_HWCAP2) & hwcap2_sve2 ? LEA_ARM_SVE2 : 0U);
#else
    return getauxval(AT_HWCAP) & HWCAP_ARM_NEON ? LEA_ARM_NEON : 0U;
#endif
}

/* In OpenSSL the variable replaces the features. Here it can take some away, but add none. */
lea_features lea_probe_cpu(const char *capabilities)
{
    const lea_features features = features_of_processor();

    return capabilities != NULL ? features & (lea_features)lea_parse_number(capabilities)
                                : features;
}
