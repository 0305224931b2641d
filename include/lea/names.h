/*
 * The names that an application passes to OpenSSL to use the LEA provider.
 *
 * The ciphers take the parameters of OpenSSL's AES, under the OSSL_CIPHER_PARAM_... names of
 * <openssl/core_names.h>.
 */
#ifndef LEA_NAMES_H
#define LEA_NAMES_H

/* For OSSL_PROVIDER_load. */
#define LEA_PROVIDER_NAME "lea"

/* The property of every algorithm here, and so a query for EVP_CIPHER_fetch. */
#define LEA_PROVIDER_PROPERTY "provider=lea"

/*
 * LEA has no published OIDs, so these are this provider's own, under the arc of the UUID
 * 12ba1966-a2c0-42bb-b0a3-ef1b6398123a. Stored files hold them, so they never change. OpenSSL
 * truncates an OID of more than 49 characters.
 */
#define LEA_OID_ARC "2.25.24892386331697631884779433613067817530"
#define LEA_OID_128_CBC LEA_OID_ARC ".1"
#define LEA_OID_192_CBC LEA_OID_ARC ".2"
#define LEA_OID_256_CBC LEA_OID_ARC ".3"
#define LEA_OID_128_GCM LEA_OID_ARC ".4"
#define LEA_OID_192_GCM LEA_OID_ARC ".5"
#define LEA_OID_256_GCM LEA_OID_ARC ".6"

/*
 * In the provider's section of a config file, "yes", "no" or "all": whether EVP_get_cipherbyname,
 * CMS and the key formats are to know the ciphers. "yes" leaves out SIV and, outside the `openssl`
 * program, GCM-STREAM and WRAP-PAD. For OSSL_PROVIDER_get_params, a UTF-8 pointer: "on", "off",
 * "pending", or "off: " or "incomplete: " and the reason.
 */
#define LEA_PROV_PARAM_LEGACY_NAMES "legacy-names"

/* The type of an EVP_SKEY (OpenSSL 3.5) for these ciphers, as for EVP_SKEY_import_raw_key. */
#define LEA_SKEY_TYPE "LEA"

/*
 * The shortest GCM tag that is made or accepted, in bytes: 1 to 16, and 12 by default. For a GCM
 * context it is a size_t. In the provider's section of a config file it sets the default, which
 * OSSL_PROVIDER_get_params reads.
 */
#define LEA_CIPHER_PARAM_MIN_TAG_LENGTH "min-tag-length"
#define LEA_PROV_PARAM_MIN_TAG_LENGTH "min-tag-length"

/* Read only, an unsigned integer: 1 if GCM drew its IV at random. OpenSSL 3.0 lacks the name. */
#define LEA_CIPHER_PARAM_IV_GENERATED "iv-generated"

/*
 * For LEA-n-XTS, a size_t: a multiple of 16, up to 16 MiB. While it is set, an update takes one or
 * more whole data units of that size, unit i under the tweak IV + i (little-endian, 128 bits). As
 * ever in XTS, each update starts again from the IV. 0, the default, makes an update one unit.
 *
 * For LEA-n-CBC, the same, but each unit is a message of its own, unpadded, under the next unused
 * IV of those below. 0 is ordinary CBC.
 */
#define LEA_CIPHER_PARAM_DATA_UNIT_SIZE "data-unit-size"

/*
 * For LEA-n-CBC, write only, an octet string: the IVs of the next data units, 16 bytes each. They
 * are copied. An init goes back to the first of them, except that an encrypting init with an IV
 * drops them if any has been used.
 */
#define LEA_CIPHER_PARAM_DATA_UNIT_IVS "data-unit-ivs"
#define LEA_MAX_DATA_UNIT_IVS 65536

/* OpenSSL 3.5's OSSL_CIPHER_PARAM_PIPELINE_AEAD_TAG: the tags of a batch of GCM messages. */
#define LEA_CIPHER_PARAM_PIPELINE_TAG "pipeline-tag"

/*
 * For a batch, read only, an unsigned integer. Bit i is set unless EVP_CipherPipelineFinal has
 * accepted message i. After that call fails, it shows which have a wrong tag, padding or length.
 */
#define LEA_CIPHER_PARAM_PIPELINE_FAILURES "pipeline-failures"

#endif
