/* The provider's reader and writers of OSSL_PARAMs, against libcrypto's own. */
#define _POSIX_C_SOURCE 200809L

#include "base/param_access.h"

#include <strings.h>

#include "input.h"

enum {
    MAX_SIZE = 40
};

static bool is_number(const OSSL_PARAM *param)
{
    return param->data_type >= OSSL_PARAM_INTEGER && param->data_type <= OSSL_PARAM_REAL &&
           param->data_size != 0;
}

/* libcrypto 3.0 takes a negative integer of an unusual width for a large one, and converts NaN. */
static bool misleads_libcrypto(const OSSL_PARAM *param)
{
    double real = 0;

    if (param->data_type == OSSL_PARAM_INTEGER)
        return ((const int8_t *)param->data)[param->data_size - 1] < 0;
    if (param->data_type == OSSL_PARAM_REAL && param->data_size == sizeof real)
        memcpy(&real, param->data, sizeof real);
    return real != real;
}

static bool is_pointer(const OSSL_PARAM *param)
{
    return param->data_type == OSSL_PARAM_OCTET_PTR || param->data_type == OSSL_PARAM_UTF8_PTR;
}

static void check_readers(const OSSL_PARAM *param)
{
    const bool has_data = param->data != NULL;
    size_t ours = 0;
    size_t theirs = 0;
    const void *octets = NULL;
    char text[MAX_SIZE + 1] = {0};

    EXPECT(lea_param_read_number(param, &ours) ==
           (has_data && is_number(param) && !misleads_libcrypto(param) &&
            OSSL_PARAM_get_size_t(param, &theirs)));
    EXPECT(ours == theirs);

    if (param->data_type == OSSL_PARAM_OCTET_STRING)
        EXPECT(OSSL_PARAM_get_octet_string_ptr(param, &octets, &theirs));
    EXPECT(lea_param_octets(param) == octets);

    if (has_data && param->data_type == OSSL_PARAM_UTF8_STRING)
        memcpy(text, param->data, param->data_size);
    EXPECT(lea_param_is_name(param, "CS1") == (strcasecmp(text, "CS1") == 0));
}

static bool write_number(OSSL_PARAM *ours, OSSL_PARAM *theirs, size_t value)
{
    const bool written = lea_param_write_number(ours, value);

    if (ours->data == NULL) {
        const OSSL_PARAM asked = {NULL, ours->data_type, NULL, ours->return_size, 0};

        EXPECT(written == is_number(&asked));
        return false;
    }
    EXPECT(written == (is_number(theirs) && OSSL_PARAM_set_size_t(theirs, value)));
    return written;
}

static bool write_octets(OSSL_PARAM *ours, OSSL_PARAM *theirs, const char *text)
{
    const size_t size = strlen(text);
    const bool written = lea_param_write_octets(ours, (const uint8_t *)text, size);

    EXPECT(written == (theirs->data_type == OSSL_PARAM_OCTET_STRING
                           ? OSSL_PARAM_set_octet_string(theirs, text, size)
                           : OSSL_PARAM_set_octet_ptr(theirs, text, size)));
    return written;
}

static bool write_text(OSSL_PARAM *ours, OSSL_PARAM *theirs, const char *text)
{
    const bool written = lea_param_write_text(ours, text);

    EXPECT(written == (theirs->data_type == OSSL_PARAM_UTF8_STRING
                           ? OSSL_PARAM_set_utf8_string(theirs, text)
                           : OSSL_PARAM_set_utf8_ptr(theirs, text)));
    return written;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct input input = {data, size};
    OSSL_PARAM ours = {.key = "key", .return_size = OSSL_PARAM_UNMODIFIED};
    uint8_t before[MAX_SIZE];
    size_t number = 0;

    ours.data_type = (unsigned)take_below(&input, OSSL_PARAM_OCTET_PTR + 2);
    ours.data_size = take_below(&input, MAX_SIZE + 1);

    const size_t room = is_pointer(&ours) ? sizeof(void *) : ours.data_size;
    const size_t writer = take_below(&input, 3);
    const bool has_data = take_bool(&input);
    OSSL_PARAM theirs = ours;

    take(&input, before, room);
    take(&input, &number, sizeof number);
    ours.data = has_data ? exact_copy(before, room) : NULL;
    theirs.data = has_data ? exact_copy(before, room) : NULL;
    check_readers(&ours);

    char *text = take_string(&input);
    const bool written = writer == 0   ? write_number(&ours, &theirs, number)
                         : writer == 1 ? write_octets(&ours, &theirs, text)
                                       : write_text(&ours, &theirs, text);

    EXPECT(!written || ours.return_size == theirs.return_size);
    EXPECT(!has_data || memcmp(ours.data, written ? theirs.data : before, room) == 0);
    free(text);
    free(ours.data);
    free(theirs.data);
    return 0;
}
