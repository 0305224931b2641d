/*
 * The key and the plaintext are those of the examples in KS X 3246, and ECB's answers are the
 * standard's own. For the other modes the plaintext counts on to TEXT_SIZE bytes, and the IV and
 * the AAD are the first bytes of the key. test/evp/test_approved.py derives those answers again
 * from another implementation of LEA. Nothing here is secret.
 */
#include "approved_tests.h"

#include <openssl/core_names.h>
#include <string.h>

#include "base/param_access.h"

enum {
    TEXT_SIZE = 32,
    AEAD_IV_SIZE = 12,
    AAD_SIZE = 20,
    TAG_SIZE = 16,
};

static const char standard_key[] =
    "0f1e2d3c4b5a69788796a5b4c3d2e1f0f0e1d2c3b4a5968778695a4b3c2d1e0f";

struct known_answer {
    const char *name;
    size_t key_size;
    const char *answer; /* the ciphertext and then any tag, in hex */
};

static const struct known_answer cipher_answers[] = {
    {"LEA-128-ECB", 16, "9fc84e3528c6c6185532c7a704648bfd"},
    {"LEA-192-ECB", 24, "6fb95e325aad1b878cdcf5357674c6f2"},
    {"LEA-256-ECB", 32, "d651aff647b189c13a8900ca27f9e197"},
    {"LEA-128-CBC", 16, "3b3c922147e4f5d3fcc4b89bdbc17e21e3722e9b2f7d931ffd680578361e3bec"},
    {"LEA-192-CBC", 24, "8dd99dfd787364697853b33118431da9c46bb90da7cdf097b02c05f87e074e9f"},
    {"LEA-256-CBC", 32, "5b8778904ca44606c14bd01149cd99c133125601ac8e35025d97e2e16571fe2c"},
    {"LEA-128-CTR", 16, "e879d027ff02879efc82f179bd680c9f6d439da9125940e36600d6483a6ecd9e"},
    {"LEA-192-CTR", 24, "6f3a7b7a88b788edeb4a66749927cac8801cbb1c7d3e0968bf47f463811a4194"},
    {"LEA-256-CTR", 32, "d3374c1328b11ae278c5e29bd21b794e6c81dcf95760daf3d7d23b3e108ad8dc"},
    {"LEA-128-CFB", 16, "e879d027ff02879efc82f179bd680c9fe3a872b1ae1ee393a408fddcd42a470b"},
    {"LEA-192-CFB", 24, "6f3a7b7a88b788edeb4a66749927cac864281ead42f5bc05b425fa8901c2a6cc"},
    {"LEA-256-CFB", 32, "d3374c1328b11ae278c5e29bd21b794e8e4102d24ae693037eeffd692fb456b6"},
    {"LEA-128-CFB8", 16, "e801f2a460245f9358e22c12b76adbd6017e6fc14ba33b813e22b39e17de0282"},
    {"LEA-192-CFB8", 24, "6f8740af5af8eef9aba944b4380c0dc06530ba4cd54d4419b57872d82437007f"},
    {"LEA-256-CFB8", 32, "d37871e44a1a1521a50ad6e0bda4de1479dac855224cba778e0bdd5d9f04da9e"},
    {"LEA-128-OFB", 16, "e879d027ff02879efc82f179bd680c9f521ce734a4e17ed07e9129c9422bda50"},
    {"LEA-192-OFB", 24, "6f3a7b7a88b788edeb4a66749927cac8e3b0c4c00afcfe9e9b445d4bdb68d536"},
    {"LEA-256-OFB", 32, "d3374c1328b11ae278c5e29bd21b794e578c583e599069b391a4e028a9ac5af0"},
    {"LEA-128-GCM", 16,
     "bb04cb9252763bb6c5dc4c00e901363ca31e29bca73f7d54faf0247035a8fe42"
     "8bd8d807c53842d9f1b0b40d1d870577"},
    {"LEA-192-GCM", 24,
     "253aab8c6a5823a0c788450e402678509e6043b9af05a583565c1b8199cd18d2"
     "c3edf1b0539103ac91599515b511ad57"},
    {"LEA-256-GCM", 32,
     "31b509a2e9b0fc8831bb03c8471490238577e9783835254e69edad717cd862f8"
     "d7d85dd3973130550bc234a787af8e26"},
    {"LEA-128-CCM", 16,
     "a885bc8912f593a9ba58885da8c3ed77754b0c8c7178b8aa27465390efa46ddf"
     "d53b58cc4b553d72f20e55a31a905fe9"},
    {"LEA-192-CCM", 24,
     "214c90df7306602646cd3d80c55ad24a5833a9d77fee8488c5037fe735ef2714"
     "5ed3966d26162d00334d51fce76824db"},
    {"LEA-256-CCM", 32,
     "1531b60ad3e2082549848be8c9b98d1976df1dcc9ef43fae8a983c2d8d9d4b6b"
     "0221629113e812a7cf0351559b8bc7e2"},
};

static const struct known_answer mac_answers[] = {
    {"LEA-128-CMAC", 16, "c2ceabbdf7618c1521e26e2d1bac511d"},
    {"LEA-192-CMAC", 24, "83088a73f713dd61091a4d43711f4420"},
    {"LEA-256-CMAC", 32, "c405d89b3c71a388bdb709f099ee1cb7"},
};

struct trial {
    uint8_t key[LEA_MAX_KEY_SIZE], plaintext[TEXT_SIZE], answer[TEXT_SIZE + TAG_SIZE];
    size_t key_size, answer_size;
    bool announces_length; /* before the AAD, as CCM needs */
};

static unsigned digit_value(char digit)
{
    return (unsigned)(digit <= '9' ? digit - '0' : digit - 'a' + 10);
}

static size_t decode(uint8_t *bytes, const char *hex)
{
    const size_t size = strlen(hex) / 2;

    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(digit_value(hex[2 * i]) << 4 | digit_value(hex[2 * i + 1]));
    return size;
}

static struct trial trial_for(const struct known_answer *known)
{
    struct trial trial = {.key_size = known->key_size,
                          .announces_length = strstr(known->name, "CCM") != NULL};

    (void)decode(trial.key, standard_key);
    trial.answer_size = decode(trial.answer, known->answer);
    /* The standard's plaintexts start at 0x10, 0x20 and 0x30. */
    for (size_t i = 0; i < TEXT_SIZE; i++)
        trial.plaintext[i] = (uint8_t)(2 * known->key_size - 0x10 + i);
    return trial;
}

/* Evaluates to one function of an algorithm. */
#define CALL(ID, name) OSSL_FUNC_##name(lea_find_function(functions, OSSL_FUNC_##ID))

static bool cipher_passes(const OSSL_DISPATCH *functions, void *context, struct trial *trial,
                          bool encrypting)
{
    const bool is_aead = trial->answer_size > TEXT_SIZE, is_ecb = trial->answer_size < TEXT_SIZE;
    const size_t size = is_aead ? TEXT_SIZE : trial->answer_size;
    size_t iv_size = is_aead ? AEAD_IV_SIZE : is_ecb ? 0 : LEA_BLOCK_SIZE, written = 0, rest = 0;
    unsigned padding = 0;
    uint8_t out[TEXT_SIZE + TAG_SIZE] = {0};
    const OSSL_PARAM settings[] = {
        OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_IVLEN, &iv_size),
        OSSL_PARAM_uint(OSSL_CIPHER_PARAM_PADDING, &padding),
        OSSL_PARAM_END,
    };
    OSSL_PARAM tag[] = {
        OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG,
                                (encrypting ? out : trial->answer) + TEXT_SIZE, TAG_SIZE),
        OSSL_PARAM_END,
    };
    OSSL_FUNC_cipher_encrypt_init_fn *init = encrypting
                                                 ? CALL(CIPHER_ENCRYPT_INIT, cipher_encrypt_init)
                                                 : CALL(CIPHER_DECRYPT_INIT, cipher_decrypt_init);
    OSSL_FUNC_cipher_update_fn *update = CALL(CIPHER_UPDATE, cipher_update);
    bool done = init(context, NULL, 0, NULL, 0, settings) &&
                init(context, trial->key, trial->key_size, trial->key, iv_size,
                     is_aead && !encrypting ? tag : NULL);

    if (trial->announces_length)
        done = done && update(context, NULL, &written, 0, NULL, size);
    if (is_aead)
        done = done && update(context, NULL, &written, 0, trial->key, AAD_SIZE);
    done =
        done &&
        update(context, out, &written, size, encrypting ? trial->plaintext : trial->answer, size) &&
        CALL(CIPHER_FINAL, cipher_final)(context, out + size, &rest, 0) && written == size &&
        rest == 0;
    if (is_aead && encrypting)
        done = done && CALL(CIPHER_GET_CTX_PARAMS, cipher_get_ctx_params)(context, tag);
    return done && (encrypting ? memcmp(out, trial->answer, trial->answer_size)
                               : memcmp(out, trial->plaintext, size)) == 0;
}

static bool passes_both_ways(struct lea_provider *provider, const OSSL_DISPATCH *functions,
                             const struct known_answer *known)
{
    struct trial trial = trial_for(known);
    void *context = CALL(CIPHER_NEWCTX, cipher_newctx)(provider);
    const bool passes = context != NULL && cipher_passes(functions, context, &trial, true) &&
                        cipher_passes(functions, context, &trial, false);

    CALL(CIPHER_FREECTX, cipher_freectx)(context);
    return passes;
}

static bool mac_passes(struct lea_provider *provider, const OSSL_DISPATCH *functions,
                       const struct known_answer *known)
{
    const struct trial trial = trial_for(known);
    void *context = CALL(MAC_NEWCTX, mac_newctx)(provider);
    uint8_t mac[TAG_SIZE];
    size_t written = 0;
    /* The message is as long as the key, so that a padded last block is tested too. */
    const bool passes = context != NULL &&
                        CALL(MAC_INIT, mac_init)(context, trial.key, trial.key_size, NULL) &&
                        CALL(MAC_UPDATE, mac_update)(context, trial.plaintext, trial.key_size) &&
                        CALL(MAC_FINAL, mac_final)(context, mac, &written, sizeof mac) &&
                        memcmp(mac, trial.answer, sizeof mac) == 0;

    CALL(MAC_FREECTX, mac_freectx)(context);
    return passes;
}

static const struct known_answer *answer_for(const char *names)
{
    const size_t length = strcspn(names, ":");

    for (size_t i = 0; i < sizeof cipher_answers / sizeof *cipher_answers; i++)
        if (strlen(cipher_answers[i].name) == length &&
            strncmp(cipher_answers[i].name, names, length) == 0)
            return &cipher_answers[i];
    return NULL;
}

const char *lea_find_wrong_algorithm(struct lea_provider *provider)
{
    const struct lea_edition *edition = provider->edition;

    for (const OSSL_ALGORITHM *cipher = edition->ciphers; cipher->algorithm_names != NULL;
         cipher++) {
        const struct known_answer *known = answer_for(cipher->algorithm_names);

        if (known == NULL || !passes_both_ways(provider, cipher->implementation, known))
            return known != NULL ? known->name : cipher->algorithm_names;
    }
    for (size_t i = 0; i < sizeof mac_answers / sizeof *mac_answers; i++)
        if (!mac_passes(provider, edition->macs->implementation, &mac_answers[i]))
            return mac_answers[i].name;
    return NULL;
}
