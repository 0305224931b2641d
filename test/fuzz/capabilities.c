/* OPENSSL_ia32cap: it never adds a feature, and means what a reading with strtoull says. */
#include <ctype.h>
#include <errno.h>

#include "cpu/cpu.h"
#include "cpu/cpu_x86.h"
#include "input.h"

/* What a word leaves on. Sets errno to ERANGE if its number is too large for strtoull. */
static uint64_t mask_of(const char *word)
{
    const bool inverted = *word == '~';
    const char *digits = word + inverted;
    const uint64_t number = isdigit((unsigned char)*digits) ? strtoull(digits, NULL, 0) : 0;

    EXPECT(errno == ERANGE || lea_parse_number(digits) == number);
    return inverted ? ~number : number;
}

static uint64_t take_missing_bits(struct input *input)
{
    uint64_t bits = 0;

    take(input, &bits, sizeof bits);
    return bits;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct input input = {data, size};
    struct lea_x86_cpu cpu = {UINT64_MAX, UINT64_MAX, UINT64_MAX};

    if (take_bool(&input)) {
        cpu.leaf1 = ~take_missing_bits(&input);
        cpu.leaf7 = ~take_missing_bits(&input);
        cpu.xcr0 = ~take_missing_bits(&input);
    }

    char *variable = take_string(&input);
    const char *colon = strchr(variable, ':');
    const lea_features features = lea_x86_features(&cpu, variable);

    EXPECT((features & ~lea_x86_features(&cpu, NULL)) == 0);
    errno = 0;
    cpu.leaf1 &= colon == variable ? UINT64_MAX : mask_of(variable);
    cpu.leaf7 &= colon == NULL ? 0 : mask_of(colon + 1);
    if (colon != NULL && colon[1] == '~' && strchr("~:", *variable) == NULL)
        cpu.leaf7 = 0;
    EXPECT(errno == ERANGE || features == lea_x86_features(&cpu, NULL));
    free(variable);
    return 0;
}
