/*
 * The text is n semiblocks. Six times over, each in turn is encrypted together with a running
 * semiblock A, which starts as the check value and takes in the step's number.
 */
#include "modes/wrap.h"

#include "cipher/constant_time.h"
#include "modes/buffers.h"

#define HALF LEA_SEMIBLOCK_SIZE
#define TURNS 6

static size_t round_up_to_semiblocks(size_t size)
{
    return (size + HALF - 1) / HALF * HALF;
}

size_t lea_wrap_output_size(bool pads, bool wrapping, size_t size)
{
    const size_t text_size = wrapping ? size : size - lea_min(size, HALF);

    if (text_size < (pads ? 1 : 2 * HALF) || text_size > LEA_WRAP_MAX_TEXT_SIZE)
        return 0;
    if (size % HALF != 0 && !(pads && wrapping))
        return 0;
    return wrapping ? round_up_to_semiblocks(size) + HALF : text_size;
}

/* A's first value. With padding, its second half is the text's length. */
static void make_check(uint8_t a[HALF], bool pads, const uint8_t *check, size_t text_size)
{
    if (check != NULL)
        memcpy(a, check, pads ? HALF / 2 : HALF);
    else
        lea_store_be64(a, pads ? UINT64_C(0xa65959a6) << 32 : UINT64_C(0xa6a6a6a6a6a6a6a6));
    if (pads)
        lea_store_be32(a + HALF / 2, (uint32_t)text_size);
}

static void add_step_number(uint8_t a[HALF], uint64_t number)
{
    lea_store_be64(a, lea_load_be64(a) ^ number);
}

/* `block` starts with A. A lone semiblock, which only padding allows, takes just one encryption. */
static void take_steps(const struct lea_wrap *wrap, bool wrapping, uint8_t block[LEA_BLOCK_SIZE],
                       uint8_t *text, size_t count)
{
    const size_t steps = count == 1 ? 1 : TURNS * count;

    for (size_t done = 0; done < steps; done++) {
        const size_t step = wrapping ? done : steps - 1 - done;
        const uint64_t number = count == 1 ? 0 : step + 1;
        uint8_t *semiblock = text + step % count * HALF;

        memcpy(block + HALF, semiblock, HALF);
        if (wrapping) {
            wrap->backend->encrypt_block(&wrap->key, block, block);
            add_step_number(block, number);
        } else {
            add_step_number(block, number);
            wrap->backend->decrypt_block(&wrap->key, block, block);
        }
        memcpy(semiblock, block + HALF, HALF);
    }
}

/* The text is a key too, so it is kept from the C library's registers. */
static void move_text(uint8_t *to, const uint8_t *from, size_t size)
{
    const bool backwards = (uintptr_t)to > (uintptr_t)from;

    for (size_t i = 0; i < size; i++) {
        const size_t at = backwards ? size - 1 - i : i;

        to[at] = (uint8_t)lea_opaque(from[at]);
    }
}

void lea_wrap_key(const struct lea_wrap *wrap, const uint8_t *check, uint8_t *out,
                  const uint8_t *in, size_t size)
{
    const size_t padded = round_up_to_semiblocks(size);
    uint8_t block[LEA_BLOCK_SIZE];

    make_check(block, wrap->pads, check, size);
    move_text(out + HALF, in, size);
    memset(out + HALF + size, 0, padded - size);
    take_steps(wrap, true, block, out + HALF, padded / HALF);
    memcpy(out, block, HALF);
    lea_wipe(block, sizeof block);
}

/* The text's length, or 0 if A or the padding is wrong. Which of them was is not revealed. */
static size_t check_and_measure(const struct lea_wrap *wrap, const uint8_t *check,
                                const uint8_t a[HALF], const uint8_t *text, size_t size)
{
    const uint32_t padding = wrap->pads ? (uint32_t)size - lea_load_be32(a + HALF / 2) : 0;
    uint32_t wrong = padding / HALF;
    uint8_t expected[HALF];

    make_check(expected, wrap->pads, check, 0);
    for (size_t i = 0; i < (wrap->pads ? HALF / 2 : HALF); i++)
        wrong |= a[i] ^ expected[i];
    for (uint32_t i = 0; i < HALF; i++)
        wrong |= lea_mask_less(lea_opaque(i), padding % HALF) & text[size - 1 - i];
    return lea_declassify(((uint32_t)size - padding) & lea_mask_less(wrong, 1));
}

enum lea_status lea_unwrap_key(const struct lea_wrap *wrap, const uint8_t *check, uint8_t *out,
                               size_t *written, const uint8_t *in, size_t size)
{
    const size_t padded = size - HALF;
    uint8_t block[LEA_BLOCK_SIZE];

    memcpy(block, in, HALF);
    memmove(out, in + HALF, padded);
    take_steps(wrap, false, block, out, padded / HALF);
    *written = check_and_measure(wrap, check, block, out, padded);
    lea_wipe(block, sizeof block);
    if (*written != 0)
        return LEA_OK;
    lea_wipe(out, padded);
    return LEA_UNWRAP_FAILED;
}
