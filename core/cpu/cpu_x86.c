/* Asks an x86 processor what it has. */
#include "cpu/cpu_x86.h"

#include <cpuid.h>

const char *const lea_capability_variable = "OPENSSL_ia32cap";

static uint64_t read_xcr0(void)
{
    uint32_t low = 0;
    uint32_t high = 0;

    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return (uint64_t)high << 32 | low;
}

lea_features lea_probe_cpu(const char *capabilities)
{
    struct lea_x86_cpu cpu = {0};
    unsigned eax = 0;
    unsigned ebx = 0;
    unsigned ecx = 0;
    unsigned edx = 0;

    if (!__get_cpuid(1, &eax, &ebx, &ecx, &edx))
        return 0;
    cpu.leaf1 = (uint64_t)ecx << 32 | edx;
    if (ecx & bit_OSXSAVE) /* without it, XGETBV is an illegal instruction */
        cpu.xcr0 = read_xcr0();
    if (__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx))
        cpu.leaf7 = (uint64_t)ecx << 32 | ebx;
    return lea_x86_features(&cpu, capabilities);
}
