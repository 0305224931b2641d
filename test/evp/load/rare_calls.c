/* Usage: rare_calls MODULE. Calls that EVP seldom or never makes, straight to the provider. */
#include <dlfcn.h>

#include "cipher/residue.h"
#include "harness.h"
#include "modes/gcm.h"

/* An array of one parameter. */
#define ONE(param) ((OSSL_PARAM[]){param, OSSL_PARAM_END})
#define OCTETS(key, bytes, size) ONE(OSSL_PARAM_octet_string(key, bytes, size))
#define NUMBER(key, number) ONE(OSSL_PARAM_size_t(key, number))

#define SET(cipher, params) (cipher).set_params((cipher).context, params)
#define GET(cipher, params) (cipher).get_params((cipher).context, params)
#define INIT(cipher, key, iv) (cipher).init((cipher).context, key, 16, iv, 16, NULL)
#define UPDATE(cipher, capacity, size)                                                             \
    (cipher).update((cipher).context, buffer, &written, capacity, buffer, size)
#define REFUSED(call, words) EXPECT(!(call) && failed_with(words))

#define UNFIT "wrong type, size or value"

static struct library library;
static uint8_t buffer[64];
static size_t written;

static void check_provider(const char *path)
{
    const OSSL_DISPATCH no_upcalls[] = {{0, NULL}};
    const OSSL_DISPATCH *functions = NULL;
    void *instance = NULL;
    void *module = dlopen(path, RTLD_NOW);
    OSSL_provider_init_fn *init = NULL;
    size_t number = 7;

    EXPECT(module != NULL);
    *(void **)&init = dlsym(module, "OSSL_provider_init");
    EXPECT(!init(NULL, no_upcalls, &functions, &instance) && instance == NULL);
    dlclose(module);

    EXPECT(OSSL_PROVIDER_get_params(library.provider, NUMBER("unknown", &number)) && number == 7);
    REFUSED(OSSL_PROVIDER_get_params(library.provider, NUMBER("name", &number)), UNFIT);
}

static void check_constants(EVP_CIPHER *cipher)
{
    for (const OSSL_PARAM *row = EVP_CIPHER_gettable_params(cipher); row->key != NULL; row++) {
        OSSL_PARAM *query = ONE(*row);

        EXPECT(EVP_CIPHER_get_params(cipher, query) && query->return_size == row->data_size);
        EXPECT(!EVP_CIPHER_get_params(cipher, OCTETS(row->key, buffer, sizeof buffer)));
    }
}

static void check_cbc(void)
{
    const struct dispatch cbc = open_dispatch(&library, "LEA-128-CBC", true);
    size_t padding = 0;

    EXPECT(GET(cbc, NUMBER("padding", &padding)) && padding == 1);
    EXPECT(GET(cbc, NUMBER("unknown", &padding)) && padding == 1);
    REFUSED(SET(cbc, OCTETS("padding", buffer, 4)), UNFIT);
    EXPECT(INIT(cbc, test_key, test_iv) && UPDATE(cbc, 0, 1));
    REFUSED(UPDATE(cbc, SIZE_MAX, SIZE_MAX), "too small");
    REFUSED(cbc.cipher(cbc.context, buffer, &written, sizeof buffer, buffer, 17), "whole 16-byte");
    cbc.free(cbc.context);
    cbc.free(NULL);
}

static void check_cts(void)
{
    const struct dispatch cts = open_dispatch(&library, "LEA-128-CBC-CTS", true);

    REFUSED(UPDATE(cts, 17, 17), "no key");
    EXPECT(INIT(cts, test_key, test_iv));
    REFUSED(UPDATE(cts, 16, 17), "too small");
    cts.free(cts.context);
}

/* To resume within a block, the counter steps back: here across every byte. */
static void check_ctr(void)
{
    const struct dispatch ctr = open_dispatch(&library, "LEA-128-CTR", true);
    uint8_t counter[16];
    uint8_t expected[sizeof counter];

    REFUSED(SET(ctr, NUMBER("num", &(size_t){16})), UNFIT);
    REFUSED(SET(ctr, NUMBER("num", &(size_t){1})), "no key");
    memset(counter, 0xff, sizeof counter);
    memset(buffer, 0, sizeof buffer);
    EXPECT(INIT(ctr, test_key, counter) && UPDATE(ctr, 17, 17));
    memcpy(expected, buffer + 1, sizeof expected);
    memset(counter, 0, sizeof counter);
    memset(buffer, 0, sizeof buffer);
    EXPECT(INIT(ctr, NULL, counter) && SET(ctr, NUMBER("num", &(size_t){1})));
    EXPECT(UPDATE(ctr, 16, 16) && memcmp(buffer, expected, sizeof expected) == 0);
    ctr.free(ctr.context);
}

static void check_xts(void)
{
    const struct dispatch xts = open_dispatch(&library, "LEA-128-XTS", true);
    const struct dispatch stream = open_dispatch(&library, "LEA-128-XTS-STREAM", true);

    REFUSED(SET(xts, OCTETS(LEA_CIPHER_PARAM_DATA_UNIT_SIZE, buffer, 8)), UNFIT);
    REFUSED(stream.final(stream.context, buffer, &written, sizeof buffer), "no key");
    EXPECT(stream.init(stream.context, test_key, 32, test_iv, 16, NULL));
    EXPECT(UPDATE(stream, 17, 17) && written == 0);
    EXPECT(stream.cipher(stream.context, buffer, &written, 32, NULL, 0) && written == 17);
    xts.free(xts.context);
    stream.free(stream.context);
}

static void check_gcm(bool encrypting)
{
    const struct dispatch gcm = open_dispatch(&library, "LEA-128-GCM", encrypting);
    uint8_t header[EVP_AEAD_TLS1_AAD_LEN] = {[EVP_AEAD_TLS1_AAD_LEN - 1] = 24};
    OSSL_PARAM *whole_iv = OCTETS("tlsivgen", buffer, 0);
    size_t drawn = 2;

    REFUSED(SET(gcm, OCTETS("tlsivinv", buffer, 8)), "no key");
    REFUSED(SET(gcm, NUMBER("tlsivfixed", &drawn)), UNFIT);
    REFUSED(GET(gcm, NUMBER("tlsivgen", &drawn)), UNFIT);
    EXPECT(INIT(gcm, test_key, NULL) && SET(gcm, OCTETS("tlsivfixed", buffer, 4)));
    EXPECT(GET(gcm, NUMBER(LEA_CIPHER_PARAM_IV_GENERATED, &drawn)) && drawn == encrypting);
    EXPECT(GET(gcm, whole_iv) && whole_iv->return_size == LEA_GCM_USUAL_IV_SIZE);
    if (encrypting)
        REFUSED(SET(gcm, OCTETS("tlsivinv", buffer, 8)), "only for decryption");
    EXPECT(SET(gcm, OCTETS("tlsaad", header, sizeof header)));
    REFUSED(UPDATE(gcm, 23, 24), "too small");
    EXPECT(SET(gcm, OCTETS("tlsaad", header, sizeof header)));
    REFUSED(gcm.final(gcm.context, buffer, &written, sizeof buffer), "TLS record");
    gcm.free(gcm.context);
}

/* The glue refuses these first. The mode must too, since an empty tag would match anything. */
static void check_tag_sizes(void)
{
    static struct lea_gcm gcm;

    EXPECT(lea_gcm_verify_tag(&gcm, buffer, 0) == LEA_BAD_TAG_LENGTH);
    EXPECT(lea_gcm_verify_tag(&gcm, buffer, LEA_GCM_TAG_SIZE + 1) == LEA_BAD_TAG_LENGTH);
}

/* A context is whole blocks, but the contract allows any size. */
static void check_odd_copy(void)
{
    memset(buffer, 0, sizeof buffer);
    lea_copy_secret(buffer, test_key, 19);
    EXPECT(memcmp(buffer, test_key, 19) == 0 && buffer[19] == 0);
}

int main(int argc, char **argv)
{
    EXPECT(argc == 2 && open_library(&library));
    check_provider(argv[1]);
    for (size_t i = 0; i < library.cipher_count; i++)
        check_constants(library.ciphers[i]);
    check_cbc();
    check_cts();
    check_ctr();
    check_xts();
    check_gcm(true);
    check_gcm(false);
    check_tag_sizes();
    check_odd_copy();
    close_library(&library);
    return 0;
}
