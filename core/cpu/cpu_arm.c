/* Asks Linux what this Arm processor has: a program can't ask the processor itself. */
#include "cpu/cpu_arm.h"

#include <stddef.h>
#include <sys/auxv.h>

#include "cpu/number.h"

const char *const lea_capability_variable = "OPENSSL_armcap";

static lea_features features_of_processor(void)
{
    const unsigned long has = getauxval(AT_HWCAP);

#ifdef __aarch64__
    return (has & HWCAP_ASIMD ? LEA_ARM_NEON : 0U) | (has & HWCAP_PMULL ? LEA_ARM_PMULL : 0U);
#else
    return has & HWCAP_ARM_NEON ? LEA_ARM_NEON : 0U;
#endif
}

/* In OpenSSL the variable replaces the features. Here it can take some away, but add none. */
lea_features lea_probe_cpu(const char *capabilities)
{
    const lea_features features = features_of_processor();

    return capabilities != NULL ? features & (lea_features)lea_parse_number(capabilities)
                                : features;
}
