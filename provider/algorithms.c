#include "algorithms.h"

#include "cipher_table.h"

/*
 * The mode's name, its family, the family that `openssl enc` gets, and its other names and calls.
 */
#define MODES(MODE, ROW)                                                                           \
    MODE(ROW, "ECB", ecb, ecb, NO_ALIASES, NO_PIPELINE)                                            \
    MODE(ROW, "CBC", cbc, cbc, CBC_ALIASES, PIPELINE)                                              \
    MODE(ROW, "CBC-CTS", cts, cts, NO_ALIASES, NO_PIPELINE)                                        \
    MODE(ROW, "CTR", ctr, ctr, NO_ALIASES, PIPELINE)                                               \
    MODE(ROW, "CFB", cfb, cfb, NO_ALIASES, NO_PIPELINE)                                            \
    MODE(ROW, "CFB8", cfb8, cfb8, NO_ALIASES, NO_PIPELINE)                                         \
    MODE(ROW, "OFB", ofb, ofb, NO_ALIASES, NO_PIPELINE)                                            \
    MODE(ROW, "XTS", xts, xts_stream, NO_ALIASES, NO_PIPELINE)                                     \
    MODE(ROW, "XTS-STREAM", xts_stream, xts_stream, NO_ALIASES, NO_PIPELINE)                       \
    MODE(ROW, "GCM", gcm, gcm, GCM_ALIASES, PIPELINE)                                              \
    MODE(ROW, "GCM-STREAM", gcm_stream, gcm_stream, NO_ALIASES, NO_PIPELINE)                       \
    MODE(ROW, "CCM", ccm, ccm, NO_ALIASES, NO_PIPELINE)                                            \
    MODE(ROW, "SIV", siv, siv, NO_ALIASES, NO_PIPELINE)                                            \
    MODE(ROW, "WRAP", wrap, wrap, NO_ALIASES, NO_PIPELINE)                                         \
    MODE(ROW, "WRAP-PAD", wrap_pad, wrap_pad, NO_ALIASES, NO_PIPELINE)

#define ALGORITHM(name, bits, family, family_for_enc, MORE_CALLS)                                  \
    {name, LEA_PROVIDER_PROPERTY, family##_##bits##_functions, NULL},
#define ALGORITHM_FOR_ENC(name, bits, family, family_for_enc, MORE_CALLS)                          \
    ALGORITHM(name, bits, family_for_enc, family_for_enc, MORE_CALLS)

MODES(DECLARE_FAMILY, )
CIPHERS(DEFINE_FUNCTIONS)

const OSSL_ALGORITHM lea_ciphers[] = {CIPHERS(ALGORITHM){NULL, NULL, NULL, NULL}};
const OSSL_ALGORITHM lea_ciphers_for_enc[] = {CIPHERS(ALGORITHM_FOR_ENC){NULL, NULL, NULL, NULL}};
