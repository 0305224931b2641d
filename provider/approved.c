/*
 * lea-approved.so: only what KCMVP approves. This file holds every rule in which it differs from
 * lea.so. It reads no setting, since a restriction that depends on one fails open. See
 * docs/kcmvp.md.
 */
#include "approved_tests.h"
#include "base/errors.h"
#include "cipher_table.h"
#include "integrity.h"
#include "macs/cmac.h"
#include "provider.h"
#include "self_test.h"

#define PROPERTIES "provider=" LEA_APPROVED_PROVIDER_NAME "," LEA_APPROVED_PROPERTY

/* The columns are those of algorithms.c. */
#define MODES(MODE, ROW)                                                                           \
    MODE(ROW, "ECB", ecb, ecb, NO_ALIASES, NO_PIPELINE)                                            \
    MODE(ROW, "CBC", cbc, cbc, CBC_ALIASES, PIPELINE)                                              \
    MODE(ROW, "CTR", ctr, ctr, NO_ALIASES, PIPELINE)                                               \
    MODE(ROW, "CFB", cfb, cfb, NO_ALIASES, NO_PIPELINE)                                            \
    MODE(ROW, "CFB8", cfb8, cfb8, NO_ALIASES, NO_PIPELINE)                                         \
    MODE(ROW, "OFB", ofb, ofb, NO_ALIASES, NO_PIPELINE)                                            \
    MODE(ROW, "GCM", gcm, gcm, GCM_ALIASES, PIPELINE)                                              \
    MODE(ROW, "CCM", ccm, ccm, NO_ALIASES, NO_PIPELINE)

#define ALGORITHM(name, bits, family, family_for_enc, MORE_CALLS)                                  \
    {name, PROPERTIES, family##_##bits##_functions, NULL},

MODES(DECLARE_FAMILY, )
CIPHERS(DEFINE_FUNCTIONS)

static const OSSL_ALGORITHM ciphers[] = {CIPHERS(ALGORITHM){NULL, NULL, NULL, NULL}};

static const OSSL_ALGORITHM macs[] = {
    {LEA_CMAC_NAME, PROPERTIES, lea_cmac_functions, NULL},
    {NULL, NULL, NULL, NULL},
};

/* A random IV would have to come from an approved DRBG, and the module has none. */
static enum lea_reason refuse_to_draw(uint8_t *out, size_t size)
{
    (void)out, (void)size;
    return LEA_R_NO_IV;
}

static const char *find_failing_test(struct lea_provider *provider)
{
    const char *failed = lea_failed_test();

    if (failed == NULL && !lea_module_is_intact(provider->backend))
        failed = "the integrity test";
    if (failed == NULL)
        failed = lea_find_wrong_answer(provider->backend, provider->ghash);
    return failed != NULL ? failed : lea_find_wrong_algorithm(provider);
}

static const struct lea_edition approved = {
    .name = "LEA approved provider",
    .ciphers = ciphers,
    .macs = macs,
    .least_tag_size = 14,
    .default_min_tag_size = 14,
    .default_ccm_tag_size = 16,
    .needs_iv = true,
    .draw_iv = refuse_to_draw,
    .find_failing_test = find_failing_test,
};

__attribute__((visibility("default"))) int OSSL_provider_init(const OSSL_CORE_HANDLE *handle,
                                                              const OSSL_DISPATCH *in,
                                                              const OSSL_DISPATCH **out,
                                                              void **provctx)
{
    return lea_provider_start(&approved, handle, in, out, provctx);
}
