#include "ciphers/settings.h"

#include <string.h>

#include "base/errors.h"
#include "lea/names.h"

static const char *const param_keys[LEA_PARAM_UNKNOWN] = {
    [LEA_PARAM_IV_LENGTH] = OSSL_CIPHER_PARAM_IVLEN,
    [LEA_PARAM_PADDING] = OSSL_CIPHER_PARAM_PADDING,
    [LEA_PARAM_MIN_TAG_LENGTH] = LEA_CIPHER_PARAM_MIN_TAG_LENGTH,
    [LEA_PARAM_TAG] = OSSL_CIPHER_PARAM_AEAD_TAG,
    [LEA_PARAM_KEY_LENGTH] = OSSL_CIPHER_PARAM_KEYLEN,
    [LEA_PARAM_TAG_LENGTH] = OSSL_CIPHER_PARAM_AEAD_TAGLEN,
    [LEA_PARAM_IV] = OSSL_CIPHER_PARAM_IV,
    [LEA_PARAM_UPDATED_IV] = OSSL_CIPHER_PARAM_UPDATED_IV,
    [LEA_PARAM_NUM] = OSSL_CIPHER_PARAM_NUM,
    [LEA_PARAM_IV_GENERATED] = LEA_CIPHER_PARAM_IV_GENERATED,
    [LEA_PARAM_TLS_AAD] = OSSL_CIPHER_PARAM_AEAD_TLS1_AAD,
    [LEA_PARAM_TLS_AAD_PAD] = OSSL_CIPHER_PARAM_AEAD_TLS1_AAD_PAD,
    [LEA_PARAM_TLS_IV_FIXED] = OSSL_CIPHER_PARAM_AEAD_TLS1_IV_FIXED,
    [LEA_PARAM_TLS_IV_GEN] = OSSL_CIPHER_PARAM_AEAD_TLS1_GET_IV_GEN,
    [LEA_PARAM_TLS_IV_INV] = OSSL_CIPHER_PARAM_AEAD_TLS1_SET_IV_INV,
    [LEA_PARAM_DATA_UNIT_SIZE] = LEA_CIPHER_PARAM_DATA_UNIT_SIZE,
    [LEA_PARAM_DATA_UNIT_IVS] = LEA_CIPHER_PARAM_DATA_UNIT_IVS,
    [LEA_PARAM_PIPELINE_TAG] = LEA_CIPHER_PARAM_PIPELINE_TAG,
    [LEA_PARAM_PIPELINE_FAILURES] = LEA_CIPHER_PARAM_PIPELINE_FAILURES,
    [LEA_PARAM_CTS_MODE] = OSSL_CIPHER_PARAM_CTS_MODE,
    [LEA_PARAM_TLS_VERSION] = OSSL_CIPHER_PARAM_TLS_VERSION,
    [LEA_PARAM_SPEED] = OSSL_CIPHER_PARAM_SPEED,
};

/* The first letter spares most calls of strcmp: a frequent key takes just one. */
static enum lea_param_id identify(const char *key)
{
    enum lea_param_id id = 0;

    while (id < LEA_PARAM_UNKNOWN && (*key != *param_keys[id] || strcmp(key, param_keys[id]) != 0))
        id++;
    return id;
}

/* A walk through an array in the order of the ids. It starts as {.params = array}. */
struct walk {
    const OSSL_PARAM *params;
    bool has_begun;
    enum lea_param_id id; /* of the current parameter */
    size_t index;
};

static bool comes_before(enum lea_param_id id, size_t index, const struct walk *other)
{
    return id < other->id || (id == other->id && index < other->index);
}

/* Moves to the next parameter that some family knows. False if there is none. */
static inline bool advance(struct walk *walk)
{
    struct walk next = {walk->params, true, LEA_PARAM_UNKNOWN, 0};

    /* The usual array has one, and is spared a second search. */
    if (walk->params == NULL || (walk->has_begun && !lea_param_exists(&walk->params[1])))
        return false;
    for (size_t i = 0; lea_param_exists(&walk->params[i]); i++) {
        const enum lea_param_id id = identify(walk->params[i].key);
        const bool is_done = walk->has_begun && (comes_before(id, i, walk) || i == walk->index);

        if (!is_done && comes_before(id, i, &next)) {
            next.id = id;
            next.index = i;
        }
    }
    *walk = next;
    return next.id != LEA_PARAM_UNKNOWN;
}

int lea_get_each_param(struct lea_context *context, OSSL_PARAM params[])
{
    for (struct walk walk = {.params = params}; advance(&walk);)
        if (!lea_get_one_param(context->family, context, walk.id, &params[walk.index]))
            return 0;
    return 1;
}

int lea_set_each_param(struct lea_context *context, const OSSL_PARAM params[])
{
    for (struct walk walk = {.params = params}; advance(&walk);)
        if (!lea_set_one_param(context->family, context, walk.id, &params[walk.index]))
            return 0;
    return 1;
}

const OSSL_PARAM lea_common_gettable[] = {LEA_COMMON_GETTABLE, OSSL_PARAM_END};

static struct lea_position position_of(struct lea_context *context)
{
    const struct lea_family *family = context->family;

    return family->position != NULL ? family->position(context)
                                    : (struct lea_position){context->iv, 0};
}

enum lea_reason lea_get_rare_param(struct lea_context *context, enum lea_param_id id,
                                   OSSL_PARAM *param)
{
    switch (id) {
    case LEA_PARAM_KEY_LENGTH:
        return lea_answer_number(param, context->key_size);
    case LEA_PARAM_PADDING:
        return lea_answer_number(param, context->padded);
    case LEA_PARAM_NUM:
        return lea_answer_number(param, position_of(context).offset);
    case LEA_PARAM_UPDATED_IV:
        return lea_answer_octets(param, position_of(context).block, context->iv_size);
    case LEA_PARAM_IV:
        return lea_answer_octets(param, context->iv, context->iv_size);
    default:
        return LEA_R_NONE;
    }
}

const OSSL_PARAM lea_common_settable[] = {LEA_COMMON_SETTABLE, OSSL_PARAM_END};

const OSSL_PARAM lea_resumable_settable[] = {
    LEA_COMMON_SETTABLE,
    LEA_DESCRIBE_UINT(OSSL_CIPHER_PARAM_NUM),
    OSSL_PARAM_END,
};

enum lea_reason lea_set_rare_param(struct lea_context *context, enum lea_param_id id,
                                   const OSSL_PARAM *param)
{
    size_t value = 0;

    if (id == LEA_PARAM_NUM && context->family->resume != NULL)
        return lea_param_read_number(param, &value) && value < LEA_BLOCK_SIZE
                   ? context->family->resume(context, value)
                   : LEA_R_BAD_PARAMETER;
    if (id != LEA_PARAM_KEY_LENGTH && id != LEA_PARAM_IV_LENGTH && id != LEA_PARAM_TLS_VERSION)
        return LEA_R_NONE;
    if (!lea_param_read_number(param, &value))
        return LEA_R_BAD_PARAMETER;
    if (id == LEA_PARAM_KEY_LENGTH)
        return value == context->key_size ? LEA_R_NONE : LEA_R_BAD_KEY_LENGTH;
    if (id == LEA_PARAM_IV_LENGTH)
        return value == context->iv_size ? LEA_R_NONE : LEA_R_BAD_IV_LENGTH;
    /* tls-version makes AES add or strip a record's padding and MAC. AEADs have neither. */
    return value == 0 || context->family->aead ? LEA_R_NONE : LEA_R_NO_TLS_RECORDS;
}

const OSSL_PARAM *lea_cipher_gettable_params(void *provctx)
{
    static const OSSL_PARAM gettable[] = {
        LEA_DESCRIBE_UINT(OSSL_CIPHER_PARAM_MODE),
        LEA_DESCRIBE_SIZE(OSSL_CIPHER_PARAM_KEYLEN),
        LEA_DESCRIBE_SIZE(OSSL_CIPHER_PARAM_IVLEN),
        LEA_DESCRIBE_SIZE(OSSL_CIPHER_PARAM_BLOCK_SIZE),
        LEA_DESCRIBE_INT(OSSL_CIPHER_PARAM_AEAD),
        LEA_DESCRIBE_INT(OSSL_CIPHER_PARAM_CUSTOM_IV),
        LEA_DESCRIBE_INT(OSSL_CIPHER_PARAM_CTS),
        LEA_DESCRIBE_INT(OSSL_CIPHER_PARAM_TLS1_MULTIBLOCK),
        LEA_DESCRIBE_INT(OSSL_CIPHER_PARAM_HAS_RAND_KEY),
        OSSL_PARAM_END,
    };

    (void)provctx;
    return gettable;
}

int lea_cipher_get_params(const struct lea_family *family, size_t key_bits, OSSL_PARAM params[])
{
    const struct {
        const char *key;
        size_t value;
    } constants[] = {
        {OSSL_CIPHER_PARAM_MODE, family->mode},
        {OSSL_CIPHER_PARAM_KEYLEN, family->key_count * key_bits / 8},
        {OSSL_CIPHER_PARAM_IVLEN, family->iv_size},
        {OSSL_CIPHER_PARAM_BLOCK_SIZE, family->block_size},
        {OSSL_CIPHER_PARAM_AEAD, family->aead},
        {OSSL_CIPHER_PARAM_CUSTOM_IV, family->custom_iv},
        {OSSL_CIPHER_PARAM_CTS, family->cts},
        {OSSL_CIPHER_PARAM_TLS1_MULTIBLOCK, 0},
        {OSSL_CIPHER_PARAM_HAS_RAND_KEY, 0},
    };

    for (OSSL_PARAM *param = params; lea_param_exists(param); param++)
        for (size_t i = 0; i < sizeof constants / sizeof constants[0]; i++)
            if (strcmp(param->key, constants[i].key) == 0 &&
                !lea_param_write_number(param, constants[i].value))
                return 0;
    return 1;
}
