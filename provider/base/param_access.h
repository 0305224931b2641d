/*
 * Reads and writes OSSL_PARAMs. libcrypto has such functions, but the provider doesn't link it.
 * This file depends on nothing else in the provider. The readers and writers return false if the
 * parameter has the wrong type or size.
 */
#ifndef LEA_PARAM_ACCESS_H
#define LEA_PARAM_ACCESS_H

#include <openssl/core.h>
#include <openssl/params.h>
#include <stdbool.h>
#include <stdint.h>

/* Rows for the lists of gettable and settable parameters. */
#define LEA_DESCRIBE_INT(key) OSSL_PARAM_int(key, NULL)
#define LEA_DESCRIBE_UINT(key) OSSL_PARAM_uint(key, NULL)
#define LEA_DESCRIBE_SIZE(key) OSSL_PARAM_size_t(key, NULL)
#define LEA_DESCRIBE_OCTETS(key) OSSL_PARAM_octet_string(key, NULL, 0)
#define LEA_DESCRIBE_TEXT(key) OSSL_PARAM_DEFN(key, OSSL_PARAM_UTF8_PTR, NULL, 0)

/* Returns false if `param` is NULL or is the end marker of an array. */
static inline bool lea_param_exists(const OSSL_PARAM *param)
{
    return param != NULL && param->key != NULL;
}

/*
 * Reads an integer (signed or unsigned, of any width) or a real number into `*value`. Returns false
 * if the number can't be stored exactly in a size_t.
 */
bool lea_param_read_number(const OSSL_PARAM *param, size_t *value);

/*
 * Returns a pointer to an octet string's data, which is `param->data_size` bytes long. Returns NULL
 * if `param` has another type, or no data.
 */
uint8_t *lea_param_octets(const OSSL_PARAM *param);

/*
 * Returns whether `param` is a UTF-8 string equal to `name`, ignoring case. `name` must be in upper
 * case.
 */
bool lea_param_is_name(const OSSL_PARAM *param, const char *name);

/*
 * Each writes a value to `param` and sets its `return_size`. If `param->data` is NULL, only
 * `return_size` is set. A parameter of a pointer type receives the pointer and not a copy, so
 * `bytes` or `text` must stay valid after the call.
 */
bool lea_param_write_number(OSSL_PARAM *param, size_t value);
bool lea_param_write_octets(OSSL_PARAM *param, const uint8_t *bytes, size_t size);
bool lea_param_write_text(OSSL_PARAM *param, const char *text);

#endif
