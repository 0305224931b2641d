/*
 * The names that an application passes to OpenSSL to use the LEA provider.
 *
 * The ciphers take the parameters of OpenSSL's AES, under the OSSL_CIPHER_PARAM_... names of
 * <openssl/core_names.h>.
 */
#ifndef LEA_NAMES_H
#define LEA_NAMES_H

/* The provider's name, for OSSL_PROVIDER_load(). */
#define LEA_PROVIDER_NAME "lea"

/* The property that all our algorithms have. Use it as the query of EVP_CIPHER_fetch(). */
#define LEA_PROVIDER_PROPERTY "provider=lea"

/* The module that serves only what KCMVP approves, and a query that only its algorithms satisfy. */
#define LEA_APPROVED_PROVIDER_NAME "lea-approved"
#define LEA_APPROVED_PROPERTY "lea.approved=yes"

/* For EVP_MAC_fetch. The key's length, 16, 24 or 32 bytes, chooses LEA-128, LEA-192 or LEA-256. */
#define LEA_CMAC_NAME "LEA-CMAC"

/* For OSSL_PROVIDER_get_params, a UTF-8 pointer: the self-test that failed, or an empty string. */
#define LEA_PROV_PARAM_FAILED_TEST "failed-test"

/*
 * We found no published OIDs for LEA, so these are the provider's own, under the arc of the UUID
 * 12ba1966-a2c0-42bb-b0a3-ef1b6398123a. They never change, because stored files contain them. The
 * suffixes are short because OpenSSL truncates an OID of more than 49 characters.
 */
#define LEA_OID_ARC "2.25.24892386331697631884779433613067817530"
#define LEA_OID_128_CBC LEA_OID_ARC ".1"
#define LEA_OID_192_CBC LEA_OID_ARC ".2"
#define LEA_OID_256_CBC LEA_OID_ARC ".3"
#define LEA_OID_128_GCM LEA_OID_ARC ".4"
#define LEA_OID_192_GCM LEA_OID_ARC ".5"
#define LEA_OID_256_GCM LEA_OID_ARC ".6"

/*
 * Controls whether EVP_get_cipherbyname(), CMS and the key formats can find the ciphers.
 *
 * Set it to "yes", "no" or "all" in the provider's section of a config file. "yes" leaves out SIV.
 * Outside the `openssl` program, "yes" also leaves out GCM-STREAM and WRAP-PAD.
 *
 * OSSL_PROVIDER_get_params() returns the state as a UTF-8 pointer: "on", "off", "pending", "off:
 * REASON" or "incomplete: REASON".
 */
#define LEA_PROV_PARAM_LEGACY_NAMES "legacy-names"

/* The EVP_SKEY type (OpenSSL 3.5) of LEA keys, for calls such as EVP_SKEY_import_raw_key(). */
#define LEA_SKEY_TYPE "LEA"

/*
 * The length in bytes of the shortest GCM tag that the provider makes or accepts: 1 to 16, and 12
 * by default. On a GCM context, the parameter is a size_t. In the provider's section of a config
 * file, it sets the default for new contexts. OSSL_PROVIDER_get_params() returns that default.
 */
#define LEA_CIPHER_PARAM_MIN_TAG_LENGTH "min-tag-length"
#define LEA_PROV_PARAM_MIN_TAG_LENGTH "min-tag-length"

/*
 * A read-only unsigned integer: 1 if GCM generated its IV at random. OpenSSL 3.0's headers do not
 * define this name.
 */
#define LEA_CIPHER_PARAM_IV_GENERATED "iv-generated"

/*
 * The size in bytes of a data unit, such as a disk sector: a size_t that is a multiple of 16, up to
 * 16 MiB. While the size is not 0, each update takes one or more whole data units.
 *
 * In LEA-n-XTS, unit i uses the tweak IV + i (a 128-bit little-endian sum). As always in XTS, each
 * update starts again from the IV. With the default of 0, each update is one data unit.
 *
 * In LEA-n-CBC, each unit is a separate message without padding, and uses the next unused IV from
 * LEA_CIPHER_PARAM_DATA_UNIT_IVS. The default of 0 gives ordinary CBC.
 */
#define LEA_CIPHER_PARAM_DATA_UNIT_SIZE "data-unit-size"

/*
 * A write-only octet string for LEA-n-CBC: the IVs of the next data units, 16 bytes each. The
 * context copies the list, and an init goes back to the list's first IV. One exception: an init for
 * encryption that passes an IV discards the list if any IV in the list has been used.
 */
#define LEA_CIPHER_PARAM_DATA_UNIT_IVS "data-unit-ivs"
#define LEA_MAX_DATA_UNIT_IVS 65536

/* OpenSSL 3.5's OSSL_CIPHER_PARAM_PIPELINE_AEAD_TAG: the tags of a batch of GCM messages. */
#define LEA_CIPHER_PARAM_PIPELINE_TAG "pipeline-tag"

/*
 * A read-only unsigned integer for a batch. Bit i stays set until EVP_CipherPipelineFinal() accepts
 * message i. So if that call fails, the set bits are the messages with a wrong tag, padding or
 * length.
 */
#define LEA_CIPHER_PARAM_PIPELINE_FAILURES "pipeline-failures"

#endif
