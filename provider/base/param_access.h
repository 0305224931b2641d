/*
 * Reading and writing OSSL_PARAMs, which libcrypto would do if we linked it. This depends on
 * nothing else in the provider. A function returns false if the parameter's type or size is unfit.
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

/* False at the end of an array, and for a NULL one. */
static inline bool lea_param_exists(const OSSL_PARAM *param)
{
    return param != NULL && param->key != NULL;
}

/* Takes a signed or unsigned integer of any width, or a real, if its value is a size_t's. */
bool lea_param_read_number(const OSSL_PARAM *param, size_t *value);

/* The bytes of an octet string, `data_size` of them, or NULL if it isn't one or has no data. */
uint8_t *lea_param_octets(const OSSL_PARAM *param);

/* Whether it is a UTF-8 string that equals `name`, which is in capitals, but for its case. */
bool lea_param_is_name(const OSSL_PARAM *param, const char *name);

/*
 * These set `return_size`, and take NULL data as a query for it. A parameter of a pointer type gets
 * the pointer itself, so what that points to must outlive the call.
 */
bool lea_param_write_number(OSSL_PARAM *param, size_t value);
bool lea_param_write_octets(OSSL_PARAM *param, const uint8_t *bytes, size_t size);
bool lea_param_write_text(OSSL_PARAM *param, const char *text);

#endif
