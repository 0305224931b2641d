#include "base/param_access.h"

#include <limits.h>
#include <string.h>

/* Reals from here up may have lost their last bits. */
#define EXACT_REAL_LIMIT (UINT64_C(1) << 53)

static bool is_integer(const OSSL_PARAM *param)
{
    return param->data_type == OSSL_PARAM_UNSIGNED_INTEGER ||
           param->data_type == OSSL_PARAM_INTEGER;
}

static bool is_real(const OSSL_PARAM *param)
{
    return param->data_type == OSSL_PARAM_REAL && param->data_size == sizeof(double);
}

/* An integer's byte, counting from the least significant. It has the host's byte order. */
static uint8_t *byte_of(const OSSL_PARAM *param, size_t rank)
{
    const bool is_little = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;

    return (uint8_t *)param->data + (is_little ? rank : param->data_size - 1 - rank);
}

static bool read_real(const OSSL_PARAM *param, size_t *value)
{
    double real = 0;

    memcpy(&real, param->data, sizeof real);
    if (!(real >= 0 && real < (double)SIZE_MAX) || (double)(size_t)real != real)
        return false;
    *value = (size_t)real;
    return true;
}

bool lea_param_read_any_number(const OSSL_PARAM *param, size_t *value)
{
    size_t number = 0;

    if (param->data == NULL || param->data_size == 0)
        return false;
    if (!is_integer(param))
        return is_real(param) && read_real(param, value);
    if (param->data_type == OSSL_PARAM_INTEGER && *byte_of(param, param->data_size - 1) > INT8_MAX)
        return false;
    for (size_t rank = param->data_size; rank-- > 0;) {
        if (number > SIZE_MAX >> CHAR_BIT)
            return false;
        number = number << CHAR_BIT | *byte_of(param, rank);
    }
    *value = number;
    return true;
}

static bool write_integer(OSSL_PARAM *param, size_t value)
{
    const size_t size = param->data_size;
    const size_t sign_bits = param->data_type == OSSL_PARAM_INTEGER ? 1 : 0;

    if (size == 0 ||
        (size <= sizeof value && value >> (CHAR_BIT * size - 1) >> (1 - sign_bits) != 0))
        return false;
    for (size_t rank = 0; rank < size; rank++, value >>= CHAR_BIT)
        *byte_of(param, rank) = (uint8_t)value;
    return true;
}

static bool write_real(OSSL_PARAM *param, uint64_t value)
{
    const double real = (double)value;

    if (value >= EXACT_REAL_LIMIT)
        return false;
    memcpy(param->data, &real, sizeof real);
    return true;
}

bool lea_param_write_any_number(OSSL_PARAM *param, size_t value)
{
    if (param->data == NULL) {
        param->return_size = param->data_size != 0 ? param->data_size : sizeof value;
        return is_integer(param) || param->data_type == OSSL_PARAM_REAL;
    }
    if (is_integer(param) ? !write_integer(param, value)
                          : !is_real(param) || !write_real(param, value))
        return false;
    param->return_size = param->data_size;
    return true;
}

bool lea_param_is_name(const OSSL_PARAM *param, const char *name)
{
    const char *text = param->data;
    const size_t length = strlen(name);

    if (param->data_type != OSSL_PARAM_UTF8_STRING || text == NULL || param->data_size < length)
        return false;
    /* Not toupper, which depends on the locale. */
    for (size_t i = 0; i < length; i++)
        if ((text[i] >= 'a' && text[i] <= 'z' ? text[i] - 'a' + 'A' : text[i]) != name[i])
            return false;
    /* The size may be that of a buffer with the string at its start. */
    return param->data_size == length || text[length] == '\0';
}

static bool write_pointer(OSSL_PARAM *param, const void *pointer, size_t size)
{
    param->return_size = size;
    if (param->data != NULL)
        memcpy(param->data, (const void *)&pointer, sizeof pointer);
    return true;
}

static bool write_copy(OSSL_PARAM *param, const void *bytes, size_t size)
{
    param->return_size = size;
    if (param->data == NULL)
        return true;
    if (param->data_size < size)
        return false;
    memcpy(param->data, bytes, size);
    return true;
}

bool lea_param_write_octets(OSSL_PARAM *param, const uint8_t *bytes, size_t size)
{
    if (param->data_type == OSSL_PARAM_OCTET_PTR)
        return write_pointer(param, bytes, size);
    return param->data_type == OSSL_PARAM_OCTET_STRING && write_copy(param, bytes, size);
}

bool lea_param_write_text(OSSL_PARAM *param, const char *text)
{
    const size_t length = strlen(text);

    if (param->data_type == OSSL_PARAM_UTF8_PTR)
        return write_pointer(param, text, length);
    if (param->data_type != OSSL_PARAM_UTF8_STRING || !write_copy(param, text, length))
        return false;
    /* As in OpenSSL, the terminator isn't counted, and is written only if there is room. */
    if (param->data != NULL && param->data_size > length)
        ((char *)param->data)[length] = '\0';
    return true;
}
