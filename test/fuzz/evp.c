/*
 * Any sequence of EVP calls, on any cipher of the provider's table, made on a fast back end and on
 * the portable one. Every result, error and byte of output must agree.
 *
 * The fast side alone is swapped for its duplicate and given partly overlapping buffers, so that a
 * fault there shows even in code that the two sides share.
 */
#define _DEFAULT_SOURCE

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <sys/random.h>

#include "algorithms.h"
#include "base/instance.h"
#include "input.h"

enum {
    MAX_CIPHERS = 64,
    MAX_CALLS = 24,
    MAX_TEXT = 14000, /* more than GCM takes at a time */
    MAX_VALUE = 160,  /* more than any key, IV or parameter */
    MARGIN = 64,      /* around a text: AddressSanitizer can't see the assembly's stores */
    UNTOUCHED = 0xa5,
};

static struct side {
    struct lea_provider *provider;
    EVP_CIPHER *ciphers[MAX_CIPHERS];
    EVP_CIPHER_CTX *context;
    bool may_encrypt; /* an init that libcrypto refuses turns its direction, but not ours */
    bool has_sealed;  /* so the context may hold a right tag */
} fast, portable;

static size_t cipher_count;
static uint8_t noise[MAX_TEXT + 256];

/* All that a call did. */
struct outcome {
    int result;
    size_t count; /* as reported */
    size_t size;  /* of `bytes` */
    uint8_t bytes[MAX_TEXT + MARGIN];
};

/* Reads its arguments from the input, which both sides get a copy of. */
typedef void call(struct side *side, struct input *input, struct outcome *outcome);

/* Both sides must draw the same IV. */
int getentropy(void *buffer, size_t length)
{
    memcpy(buffer, noise, length);
    return 0;
}

static void load(struct side *side)
{
    OSSL_LIB_CTX *library = OSSL_LIB_CTX_new();

    EXPECT(OSSL_PROVIDER_add_builtin(library, "lea", OSSL_provider_init));
    side->provider = OSSL_PROVIDER_get0_provider_ctx(OSSL_PROVIDER_load(library, "lea"));
    EXPECT(side->provider != NULL);
    for (cipher_count = 0; lea_ciphers[cipher_count].algorithm_names != NULL; cipher_count++) {
        char name[64];

        EXPECT(cipher_count < MAX_CIPHERS);
        EXPECT(sscanf(lea_ciphers[cipher_count].algorithm_names, "%63[^:]", name) == 1);
        side->ciphers[cipher_count] = EVP_CIPHER_fetch(library, name, NULL);
        EXPECT(side->ciphers[cipher_count] != NULL);
    }
}

static void set_up(void)
{
    fill_with_noise(noise, sizeof noise);
    load(&fast);
    load(&portable);
    portable.provider->backend = lea_select_backend(0);
    portable.provider->ghash = lea_select_ghash(0);
}

/* The fastest kernels, or those of a processor that lacks some of this one's features. */
static void choose_fast_kernels(struct input *input)
{
    static lea_features features;

    if (features == 0)
        features = lea_probe_cpu(NULL);

    const lea_features allowed = features & ~(lea_features)take_below(input, 256);

    fast.provider->backend = lea_select_backend(allowed);
    fast.provider->ghash = lea_select_ghash(allowed);
}

/* Noise, a run of one byte (for counters that carry and equal key halves), or the input itself. */
static void take_value(struct input *input, uint8_t *out, size_t size)
{
    const size_t kind = take_below(input, 3);

    if (kind == 0)
        memcpy(out, noise + take_below(input, 256), size);
    else
        memset(out, (int)take_below(input, 256), size);
    if (kind == 2)
        take(input, out, size < 16 ? size : 16);
}

static size_t take_text_size(struct input *input)
{
    switch (take_below(input, 4)) {
    case 0:
        return 16 * take_below(input, 128);
    case 1:
        return take_below(input, MAX_TEXT + 1);
    default:
        return take_below(input, 256);
    }
}

/* One that the cipher lists, or now and then another cipher, and mostly of the listed type. */
static OSSL_PARAM take_param(const struct side *side, struct input *input, bool to_set)
{
    const EVP_CIPHER *cipher = take_below(input, 8) == 7
                                   ? side->ciphers[take_below(input, cipher_count)]
                                   : EVP_CIPHER_CTX_get0_cipher(side->context);
    const OSSL_PARAM *list =
        to_set ? EVP_CIPHER_settable_ctx_params(cipher) : EVP_CIPHER_gettable_ctx_params(cipher);
    uint8_t value[MAX_VALUE];
    size_t count = 0;

    while (list[count].key != NULL)
        count++;
    EXPECT(count != 0);

    OSSL_PARAM param = list[take_below(input, count)];

    if (take_below(input, 8) == 7)
        param.data_type = 1 + (unsigned)take_below(input, OSSL_PARAM_OCTET_STRING);
    if (param.data_type <= OSSL_PARAM_UNSIGNED_INTEGER) {
        const uint64_t number = take_text_size(input);

        param.data_size = 1 + take_below(input, sizeof number);
        memcpy(value, &number, sizeof number);
    } else {
        param.data_size = 1 + take_below(input, take_bool(input) ? MAX_VALUE : 16);
        take_value(input, value, param.data_size);
    }
    param.data = take_below(input, 16) == 15 ? NULL : exact_copy(value, param.data_size);
    param.return_size = OSSL_PARAM_UNMODIFIED;
    return param;
}

static void call_init(struct side *side, struct input *input, struct outcome *outcome)
{
    const int direction = 1 - (int)take_below(input, 3);
    const size_t choices = take_below(input, 8);
    OSSL_PARAM params[] = {OSSL_PARAM_END, OSSL_PARAM_END};
    uint8_t key[EVP_MAX_KEY_LENGTH];
    uint8_t iv[MAX_VALUE];

    take_value(input, key, sizeof key);
    take_value(input, iv, sizeof iv);
    if (choices & 4)
        params[0] = take_param(side, input, true);
    outcome->result = EVP_CipherInit_ex2(side->context, NULL, choices & 1 ? NULL : key,
                                         choices & 2 ? NULL : iv, direction, params);
    side->may_encrypt =
        EVP_CIPHER_CTX_is_encrypting(side->context) || (side->may_encrypt && !outcome->result);
    free(params[0].data);
}

static void call_set(struct side *side, struct input *input, struct outcome *outcome)
{
    const OSSL_PARAM params[] = {take_param(side, input, true), OSSL_PARAM_END};

    outcome->result = EVP_CIPHER_CTX_set_params(side->context, params);
    free(params[0].data);
}

static void call_get(struct side *side, struct input *input, struct outcome *outcome)
{
    OSSL_PARAM params[] = {take_param(side, input, false), OSSL_PARAM_END};

    outcome->result = EVP_CIPHER_CTX_get_params(side->context, params);
    outcome->count = params[0].return_size;
    if (params[0].data != NULL) {
        outcome->size = params[0].data_size;
        memcpy(outcome->bytes, params[0].data, outcome->size);
    }
    free(params[0].data);
}

static bool is_untouched(const uint8_t *bytes, size_t size)
{
    return size == 0 || (bytes[0] == UNTOUCHED && memcmp(bytes, bytes + 1, size - 1) == 0);
}

/* A decryption has ended well. No input here has a right tag that is too long to guess. */
static void expect_no_forgery(const struct side *side)
{
    const EVP_CIPHER *cipher = EVP_CIPHER_CTX_get0_cipher(side->context);

    if ((EVP_CIPHER_get_flags(cipher) & EVP_CIPH_FLAG_AEAD_CIPHER) && !side->has_sealed)
        EXPECT(EVP_CIPHER_CTX_is_encrypting(side->context) ||
               EVP_CIPHER_CTX_get_tag_length(side->context) < 4);
}

/* A block, and in key wrapping the padding to a whole one as well. */
static size_t most_growth(const EVP_CIPHER_CTX *context)
{
    const size_t block = (size_t)EVP_CIPHER_CTX_get_block_size(context);

    return EVP_CIPHER_CTX_get_mode(context) == EVP_CIPH_WRAP_MODE ? 2 * block - 1 : block;
}

/* EVP_CipherUpdate, EVP_Cipher or EVP_CipherFinal_ex. */
static void call_crypt(struct side *side, struct input *input, struct outcome *outcome)
{
    enum {
        APART,
        IN_PLACE,
        OVERLAPPING,
        NO_OUTPUT,
        NO_INPUT,
        NEITHER, /* as for the length in CCM */
        LAYOUTS
    };
    const size_t function = take_below(input, 4);
    const size_t layout = take_below(input, LAYOUTS);
    const size_t size = function == 3 || take_below(input, 8) == 7 ? 0 : take_text_size(input);
    const size_t shift = 1 + take_below(input, MARGIN - 1);
    const size_t room = MARGIN + size + 2 * (size_t)MARGIN;
    uint8_t *arena = malloc(room);
    uint8_t *text = exact_copy(noise, size);
    int count = 0;

    EXPECT(arena != NULL);
    memset(arena, UNTOUCHED, room);
    take_value(input, text, size);

    uint8_t *const start = arena + MARGIN + shift % 16;
    uint8_t *out = layout == NO_OUTPUT || layout == NEITHER ? NULL : start;
    const uint8_t *in = layout == NO_INPUT || layout == NEITHER ? NULL : text;

    if (layout == IN_PLACE)
        in = memcpy(start, text, size);
    if (layout == OVERLAPPING && side == &fast)
        in = memcpy(shift % 2 ? start + shift : start - shift, text, size);

    side->has_sealed = side->has_sealed || side->may_encrypt;
    if (function == 3) {
        outcome->result = EVP_CipherFinal_ex(side->context, out, &count);
    } else if (function == 2) {
        count = EVP_Cipher(side->context, out, in, (unsigned)size);
        outcome->result = count >= 0;
    } else {
        outcome->result = EVP_CipherUpdate(side->context, out, &count, in, (int)size);
    }

    if (outcome->result && (function == 3 || (function == 2 && in == NULL && size == 0)))
        expect_no_forgery(side);
    outcome->count = outcome->result ? (size_t)count : 0;
    EXPECT(outcome->count <= size + most_growth(side->context));
    outcome->size = out != NULL ? outcome->count : 0;
    memcpy(outcome->bytes, start, outcome->size);
    if (layout != OVERLAPPING) {
        const size_t used = layout == IN_PLACE || !outcome->result ? size : 0;
        const uint8_t *end = start + (used > outcome->size ? used : outcome->size);

        EXPECT(is_untouched(arena, (size_t)(start - arena)));
        EXPECT(is_untouched(end, (size_t)(arena + room - end)));
    }
    free(text);
    free(arena);
}

static void call_duplicate(struct side *side, struct input *input, struct outcome *outcome)
{
    (void)input;
    outcome->result = 1;
    if (side == &fast) {
        EVP_CIPHER_CTX *copy = EVP_CIPHER_CTX_new();

        EXPECT(EVP_CIPHER_CTX_copy(copy, side->context));
        EVP_CIPHER_CTX_free(side->context);
        side->context = copy;
    }
}

/* Returns the reason for a failure, which there must be. */
static int make_call(call *function, struct side *side, struct input *input,
                     struct outcome *outcome)
{
    outcome->count = outcome->size = 0;
    function(side, input, outcome);

    const unsigned long error = ERR_peek_error();

    EXPECT((outcome->result > 0) == (error == 0));
    if (error != 0)
        ERR_clear_error();
    return ERR_GET_REASON(error);
}

static void call_both(call *function, struct input *input)
{
    static struct outcome got;
    static struct outcome expected;
    struct input same = *input;

    EXPECT(make_call(function, &fast, input, &got) ==
           make_call(function, &portable, &same, &expected));
    EXPECT(got.result == expected.result && got.count == expected.count);
    EXPECT(got.size == expected.size && memcmp(got.bytes, expected.bytes, got.size) == 0);
}

static void open_context(struct side *side, size_t cipher)
{
    side->context = EVP_CIPHER_CTX_new();
    side->may_encrypt = true;
    side->has_sealed = false;
    EXPECT(EVP_EncryptInit_ex2(side->context, side->ciphers[cipher], NULL, NULL, NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static call *const calls[] = {call_init, call_crypt, call_crypt,    call_crypt,
                                  call_set,  call_get,   call_duplicate};
    struct input input = {data, size};

    if (cipher_count == 0)
        set_up();
    choose_fast_kernels(&input);

    const size_t cipher = take_below(&input, cipher_count);

    open_context(&fast, cipher);
    open_context(&portable, cipher);
    for (size_t i = 0; i < MAX_CALLS && input.size != 0; i++)
        call_both(calls[take_below(&input, sizeof calls / sizeof calls[0])], &input);
    EVP_CIPHER_CTX_free(fast.context);
    EVP_CIPHER_CTX_free(portable.context);
    return 0;
}
