#include "harness.h"

const uint8_t test_key[EVP_MAX_KEY_LENGTH] =
    "Long enough for any cipher here, and no two halves are equal.";
const uint8_t test_iv[EVP_MAX_IV_LENGTH] = "\0\0\0\0\0\0\0\0 the IV";

static const OSSL_ALGORITHM *cipher_table(const struct library *library)
{
    int no_cache = 0;
    const OSSL_ALGORITHM *table =
        OSSL_PROVIDER_query_operation(library->provider, OSSL_OP_CIPHER, &no_cache);

    EXPECT(table != NULL && table->algorithm_names != NULL);
    return table;
}

bool open_library(struct library *library)
{
    *library = (struct library){.context = OSSL_LIB_CTX_new()};
    EXPECT(library->context != NULL);
    library->provider = OSSL_PROVIDER_load(library->context, LEA_PROVIDER_NAME);
    if (library->provider == NULL)
        return false;
    for (const OSSL_ALGORITHM *row = cipher_table(library); row->algorithm_names != NULL; row++) {
        char name[64];

        EXPECT(sscanf(row->algorithm_names, "%63[^:]", name) == 1);

        EVP_CIPHER *cipher = EVP_CIPHER_fetch(library->context, name, NULL);

        EXPECT(cipher != NULL && library->cipher_count < MAX_CIPHERS);
        library->ciphers[library->cipher_count++] = cipher;
    }
    return true;
}

void close_library(struct library *library)
{
    for (size_t i = 0; i < library->cipher_count; i++)
        EVP_CIPHER_free(library->ciphers[i]);
    if (library->provider != NULL)
        EXPECT(OSSL_PROVIDER_unload(library->provider));
    OSSL_LIB_CTX_free(library->context);
}

static bool crypt_message(const EVP_CIPHER *cipher, bool encrypting, struct message *message)
{
    const bool aead = (EVP_CIPHER_get_flags(cipher) & EVP_CIPH_FLAG_AEAD_CIPHER) != 0;
    EVP_CIPHER_CTX *original = EVP_CIPHER_CTX_new();
    EVP_CIPHER_CTX *copy = EVP_CIPHER_CTX_new();
    uint8_t *text = message->text;
    int size = 0;
    int rest = 0;
    const bool done =
        original != NULL && copy != NULL &&
        EVP_CipherInit_ex2(original, cipher, NULL, NULL, encrypting, NULL) &&
        EVP_CIPHER_CTX_ctrl(original, EVP_CTRL_AEAD_SET_IVLEN, EVP_CIPHER_get_iv_length(cipher),
                            NULL) > 0 &&
        EVP_CipherInit_ex2(original, NULL, test_key, test_iv, encrypting, NULL) &&
        (!aead || encrypting ||
         EVP_CIPHER_CTX_ctrl(original, EVP_CTRL_AEAD_SET_TAG,
                             EVP_CIPHER_CTX_get_tag_length(original), message->tag) > 0) &&
        EVP_CIPHER_CTX_set_padding(original, 0) && EVP_CIPHER_CTX_copy(copy, original) &&
        EVP_CipherUpdate(copy, text, &size, text, message->size) &&
        EVP_CipherFinal_ex(copy, text + size, &rest) &&
        (!aead || !encrypting ||
         EVP_CIPHER_CTX_ctrl(copy, EVP_CTRL_AEAD_GET_TAG, EVP_CIPHER_CTX_get_tag_length(copy),
                             message->tag) > 0);

    message->size = size + rest;
    EVP_CIPHER_CTX_free(copy);
    EVP_CIPHER_CTX_free(original);
    return done;
}

bool round_trip(const EVP_CIPHER *cipher, size_t seed, struct message *sealed)
{
    struct message plain = {.size = TEXT_SIZE};

    for (size_t i = 0; i < TEXT_SIZE; i++)
        plain.text[i] = (uint8_t)(seed + i % 251);
    *sealed = plain;
    if (!crypt_message(cipher, true, sealed))
        return false;
    EXPECT(memcmp(sealed->text, plain.text, TEXT_SIZE) != 0);

    struct message opened = *sealed;

    if (!crypt_message(cipher, false, &opened))
        return false;
    EXPECT(opened.size == TEXT_SIZE && memcmp(opened.text, plain.text, TEXT_SIZE) == 0);
    return true;
}

void provoke_error(const EVP_CIPHER *cipher)
{
    size_t impossible = 1;
    const OSSL_PARAM params[] = {OSSL_PARAM_size_t(OSSL_CIPHER_PARAM_KEYLEN, &impossible),
                                 OSSL_PARAM_END};
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();

    EXPECT(context == NULL || !EVP_EncryptInit_ex2(context, cipher, NULL, NULL, params));
    EVP_CIPHER_CTX_free(context);
}

bool failed_with(const char *words)
{
    bool found = false;

    for (unsigned long error = ERR_get_error(); error != 0; error = ERR_get_error()) {
        const char *reason = ERR_reason_error_string(error);

        found |= reason != NULL && strstr(reason, words) != NULL;
    }
    return found;
}

const OSSL_DISPATCH *find_function(const OSSL_ALGORITHM *cipher, int id)
{
    const OSSL_DISPATCH *function = cipher->implementation;

    for (; function->function_id != id; function++)
        EXPECT(function->function_id != 0);
    return function;
}

struct dispatch open_dispatch(const struct library *library, const char *name, bool encrypting)
{
    const OSSL_ALGORITHM *row = cipher_table(library);

    for (size_t i = 0; !EVP_CIPHER_is_a(library->ciphers[i], name); i++, row++)
        EXPECT(i + 1 < library->cipher_count);

#define FUNCTION(name, id) OSSL_FUNC_cipher_##name(find_function(row, OSSL_FUNC_CIPHER_##id))
    const struct dispatch dispatch = {
        .context = FUNCTION(newctx, NEWCTX)(OSSL_PROVIDER_get0_provider_ctx(library->provider)),
        .init = encrypting ? FUNCTION(encrypt_init, ENCRYPT_INIT)
                           : FUNCTION(decrypt_init, DECRYPT_INIT),
        .update = FUNCTION(update, UPDATE),
        .final = FUNCTION(final, FINAL),
        .cipher = FUNCTION(cipher, CIPHER),
        .get_params = FUNCTION(get_ctx_params, GET_CTX_PARAMS),
        .set_params = FUNCTION(set_ctx_params, SET_CTX_PARAMS),
        .free = FUNCTION(freectx, FREECTX),
        .duplicate = FUNCTION(dupctx, DUPCTX),
        .row = row,
    };
#undef FUNCTION

    EXPECT(dispatch.context != NULL);
    return dispatch;
}
