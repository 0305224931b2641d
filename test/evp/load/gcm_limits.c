/* GCM's limits are too far off to reach, so this presets the counts in a context of the module. */
#include "ciphers/gcm_context.h"
#include "harness.h"

/* From SP 800-38D, 5.2.1.1, which counts in bits: 2^39 - 256 of text, and 2^64 - 1 of AAD. */
#define TEXT_LIMIT (((UINT64_C(1) << 39) - 256) / 8)
#define AAD_LIMIT (UINT64_MAX / 8)

static uint8_t buffer[TEXT_SIZE];

static struct dispatch start(const struct library *library, bool encrypting)
{
    const struct dispatch gcm = open_dispatch(library, "LEA-128-GCM", encrypting);

    EXPECT(gcm.init(gcm.context, test_key, 16, test_iv, LEA_GCM_USUAL_IV_SIZE, NULL));
    return gcm;
}

static bool feed(const struct dispatch *gcm, uint8_t *out, size_t size)
{
    size_t written = 0;
    const bool taken = gcm->update(gcm->context, out, &written, size, buffer, size);

    EXPECT(written == (taken ? size : 0));
    return taken;
}

/* A refusal must write nothing and change nothing. */
static void expect_refusal(const struct dispatch *gcm, uint8_t *out, size_t size)
{
    uint8_t context[sizeof(struct lea_gcm_context)];
    uint8_t text[sizeof buffer];

    memcpy(context, gcm->context, sizeof context);
    memcpy(text, buffer, sizeof text);
    EXPECT(!feed(gcm, out, size));
    EXPECT(failed_with(out == NULL ? "AAD too long" : "message too long"));
    EXPECT(memcmp(context, gcm->context, sizeof context) == 0);
    EXPECT(memcmp(text, buffer, sizeof text) == 0);
}

/* With `room` bytes left, of text or, if `out` is NULL, of AAD. */
static void check_limit(const struct library *library, bool encrypting, uint8_t *out, size_t room)
{
    const struct dispatch gcm = start(library, encrypting);
    struct lea_gcm *mode = &((struct lea_gcm_context *)gcm.context)->gcm;

    EXPECT(feed(&gcm, out, 1));
    if (out == NULL)
        mode->aad_size = AAD_LIMIT - room;
    else
        mode->text_size = TEXT_LIMIT - room;
    expect_refusal(&gcm, out, room + 1);
    expect_refusal(&gcm, out, SIZE_MAX); /* the sum would wrap */
    EXPECT(feed(&gcm, out, room));
    expect_refusal(&gcm, out, 1);

    /* The limit is each message's own. */
    EXPECT(gcm.init(gcm.context, NULL, 0, test_iv + 1, LEA_GCM_USUAL_IV_SIZE, NULL));
    EXPECT(feed(&gcm, out, sizeof buffer));
    gcm.free(gcm.context);
}

static bool seal_empty_record(const struct dispatch *gcm)
{
    uint8_t header[EVP_AEAD_TLS1_AAD_LEN] = {[EVP_AEAD_TLS1_AAD_LEN - 1] =
                                                 EVP_GCM_TLS_EXPLICIT_IV_LEN};
    const OSSL_PARAM params[] = {
        OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TLS1_AAD, header, sizeof header),
        OSSL_PARAM_END};

    EXPECT(gcm->set_params(gcm->context, params));
    return feed(gcm, buffer, EVP_GCM_TLS_EXPLICIT_IV_LEN + EVP_GCM_TLS_TAG_LEN);
}

static void check_record_limit(const struct library *library)
{
    const struct dispatch gcm = start(library, true);
    const OSSL_PARAM params[] = {OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TLS1_IV_FIXED,
                                                         buffer, EVP_GCM_TLS_FIXED_IV_LEN),
                                 OSSL_PARAM_END};

    EXPECT(gcm.set_params(gcm.context, params));
    ((struct lea_gcm_context *)gcm.context)->tls.records = UINT64_MAX - 1;
    EXPECT(seal_empty_record(&gcm));
    EXPECT(!seal_empty_record(&gcm) && failed_with("too many TLS records"));
    gcm.free(gcm.context);
}

int main(void)
{
    static const size_t rooms[] = {0, 1, 15, 16, 17, TEXT_SIZE - 1};
    struct library library;

    EXPECT(open_library(&library));
    for (size_t i = 0; i < sizeof rooms / sizeof rooms[0]; i++) {
        for (int encrypting = 0; encrypting <= 1; encrypting++) {
            check_limit(&library, encrypting, buffer, rooms[i]);
            check_limit(&library, encrypting, NULL, rooms[i]);
        }
    }
    check_record_limit(&library);
    close_library(&library);
    return 0;
}
