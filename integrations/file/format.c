#include "format.h"

#include <string.h>

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/kdf.h>
#include <openssl/rand.h>

#define MAGIC "LEAFILE"
#define MOST_CHUNKS (UINT64_C(1) << 38)

/* The terminating zero is part of it. */
static const char info_prefix[] = "c2sp.org/chunked-encryption@v1+AEAD_LEA_256_GCM";

/* Offsets in the header, and the sizes of its fields. */
enum {
    VERSION_AT = sizeof MAGIC - 1,
    KIND_AT,
    COST_AT,
    SCRYPT_SALT_AT,
    SCRYPT_SALT_SIZE = 16,
    SALT_SIZE = 24,
    COMMITMENT_SIZE = 32,
};

enum {
    VERSION = 1,
    LEAST_COST = 10, /* each cost is log2 of scrypt's N */
    USUAL_COST = 17,
    GREATEST_COST = 20,
    SCRYPT_R = 8,
};

/* What HKDF-Expand gives, in its order. */
struct derived {
    uint8_t key[KEY_SIZE], base_nonce[NONCE_SIZE], commitment[COMMITMENT_SIZE];
};

/* Our own part of the header, which is the specification's context. */
static size_t context_size(enum secret_kind kind)
{
    return kind == KEY ? COST_AT : SCRYPT_SALT_AT + SCRYPT_SALT_SIZE;
}

static void set_kind(struct header *header, enum secret_kind kind)
{
    header->kind = kind;
    header->size = context_size(kind) + SALT_SIZE + COMMITMENT_SIZE;
}

static bool starts_with(const uint8_t *bytes, size_t size, const char *text)
{
    return size >= strlen(text) && memcmp(bytes, text, strlen(text)) == 0;
}

enum fault check_header_start(struct header *header, size_t size)
{
    const uint8_t *bytes = header->bytes;

    /* The second is the first in Base64. */
    if (starts_with(bytes, size, "Salted__") || starts_with(bytes, size, "U2FsdGVkX"))
        return OPENSSL_ENC_FORMAT;
    if (memcmp(bytes, MAGIC, size < VERSION_AT ? size : VERSION_AT) != 0)
        return NOT_OUR_FORMAT;
    if (size > VERSION_AT && bytes[VERSION_AT] > VERSION)
        return LATER_VERSION;
    if (size < HEADER_START_SIZE)
        return TRUNCATED;
    if (bytes[VERSION_AT] != VERSION || bytes[KIND_AT] > PASSPHRASE)
        return DAMAGED_HEADER;
    set_kind(header, bytes[KIND_AT]);
    return NO_FAULT;
}

static bool make_input_key(uint8_t key[KEY_SIZE], OSSL_LIB_CTX *library,
                           const struct header *header, const struct secret *secret)
{
    if (header->kind == KEY) {
        memcpy(key, secret->bytes, KEY_SIZE);
        return true;
    }
    /* The caller has bounded the cost, and so the memory. */
    return EVP_PBE_scrypt_ex((const char *)secret->bytes, secret->size,
                             header->bytes + SCRYPT_SALT_AT, SCRYPT_SALT_SIZE,
                             UINT64_C(1) << header->bytes[COST_AT], SCRYPT_R, 1, SIZE_MAX, key,
                             KEY_SIZE, library, NULL) == 1;
}

static bool derive(struct derived *derived, OSSL_LIB_CTX *library, const struct header *header,
                   const struct secret *secret)
{
    const size_t own_size = context_size(header->kind);
    uint8_t input_key[KEY_SIZE], info[sizeof info_prefix + LONGEST_HEADER];
    char digest[] = "SHA512", mode[] = "EXPAND_ONLY";
    const OSSL_PARAM params[] = {
        OSSL_PARAM_construct_utf8_string(OSSL_KDF_PARAM_DIGEST, digest, 0),
        OSSL_PARAM_construct_utf8_string(OSSL_KDF_PARAM_MODE, mode, 0),
        OSSL_PARAM_octet_string(OSSL_KDF_PARAM_KEY, input_key, sizeof input_key),
        OSSL_PARAM_octet_string(OSSL_KDF_PARAM_INFO, info,
                                sizeof info_prefix + SALT_SIZE + own_size),
        OSSL_PARAM_END,
    };

    memcpy(info, info_prefix, sizeof info_prefix);
    memcpy(info + sizeof info_prefix, header->bytes + own_size, SALT_SIZE);
    memcpy(info + sizeof info_prefix + SALT_SIZE, header->bytes, own_size);

    EVP_KDF *hkdf = EVP_KDF_fetch(library, "HKDF", NULL);
    EVP_KDF_CTX *context = EVP_KDF_CTX_new(hkdf);
    const bool done = context != NULL && make_input_key(input_key, library, header, secret) &&
                      EVP_KDF_derive(context, (uint8_t *)derived, sizeof *derived, params) == 1;

    OPENSSL_cleanse(input_key, sizeof input_key);
    EVP_KDF_CTX_free(context);
    EVP_KDF_free(hkdf);
    return done;
}

static enum fault set_key(struct chunk_cipher *cipher, OSSL_LIB_CTX *library,
                          const struct derived *derived, bool sealing)
{
    EVP_CIPHER *gcm = EVP_CIPHER_fetch(library, "LEA-256-GCM", NULL);

    cipher->context = EVP_CIPHER_CTX_new();
    memcpy(cipher->base_nonce, derived->base_nonce, NONCE_SIZE);

    const bool done = gcm != NULL && cipher->context != NULL &&
                      EVP_CipherInit_ex2(cipher->context, gcm, derived->key, NULL, sealing, NULL);

    EVP_CIPHER_free(gcm);
    return done ? NO_FAULT : OPENSSL_FAILED;
}

enum fault start_opening(struct chunk_cipher *cipher, OSSL_LIB_CTX *library,
                         const struct header *header, const struct secret *secret)
{
    const uint8_t cost = header->bytes[COST_AT];
    const uint8_t *commitment = header->bytes + header->size - COMMITMENT_SIZE;
    enum fault fault = OPENSSL_FAILED;
    struct derived derived;

    if (header->kind == PASSPHRASE && (cost < LEAST_COST || cost > GREATEST_COST))
        return DAMAGED_HEADER;
    if (derive(&derived, library, header, secret))
        fault = CRYPTO_memcmp(derived.commitment, commitment, COMMITMENT_SIZE) == 0
                    ? set_key(cipher, library, &derived, false)
                    : WRONG_SECRET;
    OPENSSL_cleanse(&derived, sizeof derived);
    return fault;
}

enum fault start_sealing(struct chunk_cipher *cipher, OSSL_LIB_CTX *library, struct header *header,
                         const struct secret *secret)
{
    enum fault fault = OPENSSL_FAILED;
    struct derived derived;

    /* What the fixed fields and the commitment don't overwrite is the salts. */
    if (RAND_bytes_ex(library, header->bytes, sizeof header->bytes, 0) != 1)
        return OPENSSL_FAILED;
    set_kind(header, secret->kind);
    memcpy(header->bytes, MAGIC, VERSION_AT);
    header->bytes[VERSION_AT] = VERSION;
    header->bytes[KIND_AT] = (uint8_t)secret->kind;
    if (secret->kind == PASSPHRASE)
        header->bytes[COST_AT] = USUAL_COST;
    if (derive(&derived, library, header, secret)) {
        memcpy(header->bytes + header->size - COMMITMENT_SIZE, derived.commitment, COMMITMENT_SIZE);
        fault = set_key(cipher, library, &derived, true);
    }
    OPENSSL_cleanse(&derived, sizeof derived);
    return fault;
}

/* Runs the next chunk's text through GCM, and leaves its tag to the caller. */
static enum fault crypt_text(struct chunk_cipher *cipher, uint8_t *out, const uint8_t *in,
                             size_t size)
{
    uint8_t nonce[NONCE_SIZE];
    int written = 0;

    if (cipher->count >= MOST_CHUNKS)
        return TOO_LONG;
    memcpy(nonce, cipher->base_nonce, sizeof nonce);
    for (size_t i = 0; i < sizeof cipher->count; i++)
        nonce[NONCE_SIZE - 1 - i] ^= (uint8_t)(cipher->count >> 8 * i);
    return EVP_CipherInit_ex2(cipher->context, NULL, NULL, nonce, -1, NULL) &&
                   EVP_CipherUpdate(cipher->context, out, &written, in, (int)size)
               ? NO_FAULT
               : OPENSSL_FAILED;
}

enum fault seal_chunks(struct chunk_cipher *cipher, uint8_t *out, size_t *written,
                       const uint8_t *in, size_t size, bool is_end)
{
    const size_t chunks = size / CHUNK_SIZE + is_end;

    *written = 0;
    for (size_t i = 0; i < chunks; i++, cipher->count++) {
        const size_t left = size - i * CHUNK_SIZE, text = left < CHUNK_SIZE ? left : CHUNK_SIZE;
        uint8_t *tag = out + *written + text;
        const enum fault fault = crypt_text(cipher, out + *written, in + i * CHUNK_SIZE, text);
        int none = 0;

        if (fault != NO_FAULT)
            return fault;
        if (!EVP_EncryptFinal_ex(cipher->context, tag, &none) ||
            EVP_CIPHER_CTX_ctrl(cipher->context, EVP_CTRL_AEAD_GET_TAG, TAG_SIZE, tag) != 1)
            return OPENSSL_FAILED;
        *written += text + TAG_SIZE;
    }
    return NO_FAULT;
}

enum fault open_chunks(struct chunk_cipher *cipher, uint8_t *out, size_t *written,
                       const uint8_t *in, size_t size, bool is_end)
{
    const size_t chunks = size / SEALED_CHUNK_SIZE + is_end;

    *written = 0;
    for (size_t i = 0; i < chunks; i++, cipher->count++) {
        const uint8_t *sealed = in + i * SEALED_CHUNK_SIZE;
        const size_t left = size - i * SEALED_CHUNK_SIZE;

        if (left < TAG_SIZE)
            return TRUNCATED;

        const size_t text = left < SEALED_CHUNK_SIZE ? left - TAG_SIZE : CHUNK_SIZE;
        const enum fault fault = crypt_text(cipher, out + *written, sealed, text);
        uint8_t tag[TAG_SIZE];
        int none = 0;

        if (fault != NO_FAULT)
            return fault;
        memcpy(tag, sealed + text, sizeof tag);
        if (EVP_CIPHER_CTX_ctrl(cipher->context, EVP_CTRL_AEAD_SET_TAG, TAG_SIZE, tag) != 1 ||
            !EVP_DecryptFinal_ex(cipher->context, tag, &none))
            return text == CHUNK_SIZE ? DAMAGED_CHUNK : DAMAGED_LAST_CHUNK;
        *written += text;
    }
    return NO_FAULT;
}

void end_chunks(struct chunk_cipher *cipher)
{
    EVP_CIPHER_CTX_free(cipher->context);
    OPENSSL_cleanse(cipher, sizeof *cipher);
}
