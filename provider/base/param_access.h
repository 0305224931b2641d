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
#include <string.h>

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

/* Returns whether `param` has room for an unsigned integer of exactly `size` bytes. */
static inline bool lea_param_is_unsigned(const OSSL_PARAM *param, size_t size)
{
    return param->data_type == OSSL_PARAM_UNSIGNED_INTEGER && param->data_size == size &&
           param->data != NULL;
}

/* The general cases of lea_param_read_number() and lea_param_write_number(). */
bool lea_param_read_any_number(const OSSL_PARAM *param, size_t *value);
bool lea_param_write_any_number(OSSL_PARAM *param, size_t value);

/*
 * Reads an integer (signed or unsigned, of any width) or a real number into `*value`. Returns false
 * if the number can't be stored exactly in a size_t.
 */
static inline bool lea_param_read_number(const OSSL_PARAM *param, size_t *value)
{
    unsigned usual = 0;

    if (!lea_param_is_unsigned(param, sizeof usual))
        return lea_param_read_any_number(param, value);
    memcpy(&usual, param->data, sizeof usual);
    *value = usual;
    return true;
}

/*
 * Returns a pointer to an octet string's data, which is `param->data_size` bytes long. Returns NULL
 * if `param` has another type, or no data.
 */
static inline uint8_t *lea_param_octets(const OSSL_PARAM *param)
{
    return param->data_type == OSSL_PARAM_OCTET_STRING ? param->data : NULL;
}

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
bool lea_param_write_octets(OSSL_PARAM *param, const uint8_t *bytes, size_t size);
bool lea_param_write_text(OSSL_PARAM *param, const char *text);

static inline bool lea_param_write_number(OSSL_PARAM *param, size_t value)
{
    if (!lea_param_is_unsigned(param, sizeof value))
        return lea_param_write_any_number(param, value);
    memcpy(param->data, &value, sizeof value);
    param->return_size = sizeof value;
    return true;
}

#endif
