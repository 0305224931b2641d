/* A fuzzer's input, read from the front. Once it is used up, it gives zeros. */
#ifndef FUZZ_INPUT_H
#define FUZZ_INPUT_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "expect.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

struct input {
    const uint8_t *data;
    size_t size;
};

static inline void take(struct input *input, void *out, size_t size)
{
    const size_t taken = size < input->size ? size : input->size;

    memset(out, 0, size);
    memcpy(out, input->data, taken);
    input->data += taken;
    input->size -= taken;
}

/* `limit` is at most 65536. */
static inline size_t take_below(struct input *input, size_t limit)
{
    uint8_t bytes[2] = {0};

    take(input, bytes, limit > 256 ? 2 : 1);
    return ((size_t)bytes[1] << 8 | bytes[0]) % limit;
}

static inline bool take_bool(struct input *input)
{
    return take_below(input, 2) != 0;
}

/* The same bytes every time, for what the input is too short to spell out. */
static inline void fill_with_noise(uint8_t *bytes, size_t size)
{
    uint32_t state = 1;

    for (size_t i = 0; i < size; i++) {
        state = state * 1664525 + 1013904223;
        bytes[i] = (uint8_t)(state >> 24);
    }
}

/* A copy with not a byte to spare, so that AddressSanitizer sees any overrun. */
static inline void *exact_copy(const void *bytes, size_t size)
{
    void *copy = malloc(size); /* NOLINT(clang-analyzer-optin.portability.UnixAPI): 0 is meant */

    EXPECT(copy != NULL);
    return memcpy(copy, bytes, size);
}

/* The rest of the input, with a zero byte after it. The caller frees it. */
static inline char *take_string(struct input *input)
{
    char *text = malloc(input->size + 1);

    EXPECT(text != NULL);
    take(input, text, input->size + 1);
    return text;
}

#endif
