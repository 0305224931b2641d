/*
 * libcrypto's process-wide table of cipher names. EVP_get_cipherbyname searches it, and it is the
 * only source of a fetched cipher's NID, and so of the OID that CMS and PKCS #8 write. OpenSSL
 * gives a provider no way into it.
 */
#ifndef LEA_NAME_TABLE_H
#define LEA_NAME_TABLE_H

#include <openssl/core.h>
#include <stdbool.h>

#include "host/os.h"

#define LEA_NAMES_ON "on"
#define LEA_NAMES_HIDDEN "off: the program hides libcrypto's functions"

/* Chooses ciphers by their `algorithm_names`. */
typedef bool lea_name_filter(const char *names);

/*
 * Enters the ciphers that `is_wanted` accepts, for good, in the table of the libcrypto that holds
 * `upcall`. Names that are there already stay as they are. It returns the value for
 * LEA_PROV_PARAM_LEGACY_NAMES, and leaves the error queue as it found it. libcrypto reads its
 * default config file now, if it hasn't yet.
 */
const char *lea_name_table_add(lea_function upcall, const OSSL_ALGORITHM *ciphers,
                               lea_name_filter *is_wanted);

#endif
