/*
 * libcrypto's process-wide table of cipher names, which EVP_get_cipherbyname() searches. A fetched
 * cipher gets its NID only from this table, and CMS and PKCS #8 need the NID to write the OID.
 * OpenSSL's provider interface has no way to add to the table.
 */
#ifndef LEA_NAME_TABLE_H
#define LEA_NAME_TABLE_H

#include <openssl/core.h>
#include <stdbool.h>

#include "host/os.h"

#define LEA_NAMES_ON "on"
#define LEA_NAMES_HIDDEN "off: the program hides libcrypto's functions"

/* Returns whether to add the cipher whose `algorithm_names` are `names`. */
typedef bool lea_name_filter(const char *names);

/*
 * Permanently adds the ciphers that `is_wanted` accepts to the table, and returns the value for
 * LEA_PROV_PARAM_LEGACY_NAMES. `upcall` is any function of the libcrypto that owns the table.
 * Existing names and the error queue are left unchanged. As a side effect, libcrypto reads its
 * default config file, if it has not done so yet.
 */
const char *lea_name_table_add(lea_function upcall, const OSSL_ALGORITHM *ciphers,
                               lea_name_filter *is_wanted);

#endif
