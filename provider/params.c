#include "params.h"

#include <string.h>

/* The largest value that an integer parameter can hold, or 0 if it isn't one that we handle. */
static uint64_t largest_value(const OSSL_PARAM *param)
{
    uint64_t all_ones = 0;

    if (param->data_size == sizeof(uint64_t))
        all_ones = UINT64_MAX;
    else if (param->data_size == sizeof(uint32_t))
        all_ones = UINT32_MAX;
    if (param->data_type == OSSL_PARAM_UNSIGNED_INTEGER)
        return all_ones;
    return param->data_type == OSSL_PARAM_INTEGER ? all_ones >> 1 : 0;
}

bool lea_param_read_number(const OSSL_PARAM *param, size_t *value)
{
    const uint64_t largest = largest_value(param);
    uint64_t wide = 0;
    uint32_t narrow = 0;

    if (largest == 0 || param->data == NULL)
        return false;
    if (param->data_size == sizeof wide) {
        memcpy(&wide, param->data, sizeof wide);
    } else {
        memcpy(&narrow, param->data, sizeof narrow);
        wide = narrow;
    }
    /* Read as unsigned, a negative number is above the largest. */
    if (wide > largest || (size_t)wide != wide)
        return false;
    *value = (size_t)wide;
    return true;
}

bool lea_param_write_number(OSSL_PARAM *param, size_t value)
{
    const uint64_t largest = largest_value(param);
    const uint64_t wide = value;
    const uint32_t narrow = (uint32_t)value;

    if (param->data == NULL) {
        param->return_size = largest != 0 ? param->data_size : sizeof value;
        return param->data_type == OSSL_PARAM_UNSIGNED_INTEGER ||
               param->data_type == OSSL_PARAM_INTEGER;
    }
    if (largest == 0 || wide > largest)
        return false;
    if (param->data_size == sizeof wide)
        memcpy(param->data, &wide, sizeof wide);
    else
        memcpy(param->data, &narrow, sizeof narrow);
    param->return_size = param->data_size;
    return true;
}

uint8_t *lea_param_octets(const OSSL_PARAM *param)
{
    return param->data_type == OSSL_PARAM_OCTET_STRING ? param->data : NULL;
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
