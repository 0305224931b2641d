/*
 * evp_driver LIBCRYPTO PROVIDER: makes the calls that support/evp.py asks for, with that provider
 * and `default` loaded. The comment on each command lists its arguments.
 *
 * A reply is "STATUS LENGTH HEX", then a tab before each reason on the error queue.
 */
#include <stdio.h>
#include <string.h>

#include <openssl/core_dispatch.h>

#include "evp_driver.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define BLOCK_SIZE 16
#define MAX_CONTEXTS 64
#define MAX_PARAMS 8

static OSSL_PROVIDER *lea;
static EVP_CIPHER_CTX *contexts[MAX_CONTEXTS];

static EVP_CIPHER_CTX **find_slot(long long slot)
{
    if (slot < 0 || slot >= MAX_CONTEXTS)
        die("no such context");
    return &contexts[slot];
}

/* It is made on first use. */
static EVP_CIPHER_CTX *context_in(EVP_CIPHER_CTX **slot)
{
    if (*slot == NULL)
        *slot = crypto.EVP_CIPHER_CTX_new();
    return *slot;
}

/* SLOT */
static EVP_CIPHER_CTX *read_context(void)
{
    return context_in(find_slot(read_number()));
}

EVP_CIPHER_CTX *read_route(void)
{
    const long long slot = read_number();

    return slot == -1 ? NULL : context_in(find_slot(slot));
}

int set_params_of(EVP_CIPHER_CTX *context, const OSSL_PARAM *params)
{
    if (context != NULL)
        return crypto.EVP_CIPHER_CTX_set_params(context, params);
    return OSSL_FUNC_cipher_set_ctx_params(direct(OSSL_FUNC_CIPHER_SET_CTX_PARAMS))(direct_context,
                                                                                    params);
}

int get_params_of(EVP_CIPHER_CTX *context, OSSL_PARAM *params)
{
    if (context != NULL)
        return crypto.EVP_CIPHER_CTX_get_params(context, params);
    return OSSL_FUNC_cipher_get_ctx_params(direct(OSSL_FUNC_CIPHER_GET_CTX_PARAMS))(direct_context,
                                                                                    params);
}

/* Integers travel in little-endian order, and a parameter holds them in the host's. */
static void swap_integer(const OSSL_PARAM *param)
{
    uint8_t *bytes = param->data;

    if (bytes == NULL || param->data_type > OSSL_PARAM_UNSIGNED_INTEGER ||
        __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
        return;
    for (size_t i = 0; i < param->data_size / 2; i++) {
        uint8_t low = bytes[i];

        bytes[i] = bytes[param->data_size - 1 - i];
        bytes[param->data_size - 1 - i] = low;
    }
}

/* PARAMS: "NAME TYPE SIZE BYTES" for each, to the end of the line. NULL if there is none. */
static OSSL_PARAM *read_params(void)
{
    static OSSL_PARAM params[MAX_PARAMS + 1];
    size_t count = 0;

    for (; more_words() && count < MAX_PARAMS; count++) {
        OSSL_PARAM *param = &params[count];

        param->key = read_word();
        param->data_type = (unsigned)read_number();
        param->data_size = (size_t)read_number();
        param->data = read_bytes().data;
        param->return_size = OSSL_PARAM_UNMODIFIED;
        swap_integer(param);
    }
    params[count].key = NULL;
    return count > 0 ? params : NULL;
}

/* TRANSFER: "BYTES ROOM IN OUT". IN and OUT are misalignments, or OUT is one of these. */
enum {
    OUT_IN_PLACE = -1,
    OUT_NULL = -2,
    OUT_BEHIND = -3, /* in the input's buffer, IN bytes before it */
    OUT_AHEAD = -4,  /* likewise, after it */
};

struct transfer read_transfer(void)
{
    struct buffer bytes = read_bytes();
    size_t room = (size_t)read_number();
    size_t in_offset = (size_t)read_number();
    long long out_offset = read_number();
    size_t lag = out_offset == OUT_BEHIND ? in_offset : 0;
    size_t lead = out_offset == OUT_AHEAD ? in_offset : 0;
    size_t longer = room > bytes.size ? room : bytes.size;
    struct buffer home = new_buffer(lag + lead + longer, in_offset - lag - lead);
    struct transfer transfer = {{NULL, 0}, {home.data + lead, room}};

    if (bytes.data != NULL)
        transfer.in = (struct buffer){memcpy(home.data + lag, bytes.data, bytes.size), bytes.size};
    if (out_offset == OUT_NULL)
        transfer.out = (struct buffer){NULL, 0};
    else if (out_offset >= 0)
        transfer.out = new_buffer(room, (size_t)out_offset);
    return transfer;
}

/* NAME PROPERTIES. The reply's bytes are text: the block, key and IV sizes, and the flags. */
static struct reply describe(void)
{
    const char *name = read_word();
    EVP_CIPHER *cipher = crypto.EVP_CIPHER_fetch(NULL, name, read_word());

    if (cipher == NULL)
        return (struct reply){0};

    struct buffer text = new_buffer(80, 0);
    int length =
        snprintf((char *)text.data, text.size, "%d %d %d %lu",
                 crypto.EVP_CIPHER_get_block_size(cipher), crypto.EVP_CIPHER_get_key_length(cipher),
                 crypto.EVP_CIPHER_get_iv_length(cipher), crypto.EVP_CIPHER_get_flags(cipher));

    crypto.EVP_CIPHER_free(cipher);
    return (struct reply){1, length, text};
}

/* SLOT NAME KEY IV DIRECTION PARAMS. The name "-" keeps the context's cipher. */
static struct reply init(void)
{
    EVP_CIPHER_CTX *context = read_context();
    const char *name = read_word();
    struct buffer key = read_bytes();
    struct buffer iv = read_bytes();
    int direction = (int)read_number();
    EVP_CIPHER *cipher = NULL;

    if (strcmp(name, "-") != 0) {
        cipher = crypto.EVP_CIPHER_fetch(NULL, name, NULL);
        if (cipher == NULL)
            die("no such cipher");
    }

    int status =
        crypto.EVP_CipherInit_ex2(context, cipher, key.data, iv.data, direction, read_params());

    crypto.EVP_CIPHER_free(cipher);
    return (struct reply){.status = status};
}

/* SLOT TRANSFER */
static struct reply update(void)
{
    EVP_CIPHER_CTX *context = read_context();
    struct transfer io = read_transfer();
    int length = 0;
    int status =
        crypto.EVP_CipherUpdate(context, io.out.data, &length, io.in.data, (int)io.in.size);

    return (struct reply){status, length, io.out};
}

/* SLOT ROOM */
static struct reply final(void)
{
    EVP_CIPHER_CTX *context = read_context();
    struct buffer out = new_buffer((size_t)read_number(), 0);
    int length = 0;
    int status = crypto.EVP_CipherFinal_ex(context, out.data, &length);

    return (struct reply){status, length, out};
}

/* SLOT TRANSFER */
static struct reply one_shot(void)
{
    EVP_CIPHER_CTX *context = read_context();
    struct transfer io = read_transfer();
    int result = crypto.EVP_Cipher(context, io.out.data, io.in.data, (unsigned)io.in.size);

    return (struct reply){result >= 0, result, io.out};
}

/* SLOT COUNT QUEUE: that many times, updates with the queue's first block and appends the output.
 */
static struct reply iterate(void)
{
    EVP_CIPHER_CTX *context = read_context();
    long long count = read_number();
    struct buffer queue = read_bytes();

    if (queue.size < BLOCK_SIZE)
        die("the queue needs a block");
    while (count-- > 0) {
        uint8_t out[2 * BLOCK_SIZE];
        int length = 0;

        if (!crypto.EVP_CipherUpdate(context, out, &length, queue.data, BLOCK_SIZE) ||
            length != BLOCK_SIZE)
            return (struct reply){0};
        memmove(queue.data, queue.data + BLOCK_SIZE, queue.size - BLOCK_SIZE);
        memcpy(queue.data + queue.size - BLOCK_SIZE, out, BLOCK_SIZE);
    }
    return (struct reply){1, (long long)queue.size, queue};
}

/* SLOT TYPE NUMBER BYTES */
static struct reply control(void)
{
    EVP_CIPHER_CTX *context = read_context();
    int type = (int)read_number();
    int number = (int)read_number();
    struct buffer bytes = read_bytes();
    int status = crypto.EVP_CIPHER_CTX_ctrl(context, type, number, bytes.data);

    return (struct reply){status, (long long)bytes.size, bytes};
}

/* SLOT NUMBER */
static struct reply set_padding(void)
{
    EVP_CIPHER_CTX *context = read_context();

    return (struct reply){.status = crypto.EVP_CIPHER_CTX_set_padding(context, (int)read_number())};
}

/* SLOT NUMBER */
static struct reply set_key_length(void)
{
    EVP_CIPHER_CTX *context = read_context();
    int length = (int)read_number();

    return (struct reply){.status = crypto.EVP_CIPHER_CTX_set_key_length(context, length)};
}

/* ROUTE PARAMS */
static struct reply set_params(void)
{
    EVP_CIPHER_CTX *context = read_route();

    return (struct reply){.status = set_params_of(context, read_params())};
}

/* ROUTE PARAMS. Replies with the first one, whose length is -1 if it was left alone. */
static struct reply get_param(void)
{
    EVP_CIPHER_CTX *context = read_route();
    OSSL_PARAM *param = read_params();

    if (param == NULL)
        die("expected a parameter");

    int status = get_params_of(context, param);
    struct buffer value = {param->data, param->data != NULL ? param->data_size : 0};

    if (status <= 0 || param->return_size == OSSL_PARAM_UNMODIFIED)
        return (struct reply){status, -1, value};
    swap_integer(param);
    if (param->data_type == OSSL_PARAM_OCTET_PTR && param->data != NULL)
        value = (struct buffer){*(uint8_t **)param->data, param->return_size};
    return (struct reply){status, (long long)param->return_size, value};
}

/* SLOT SOURCE_SLOT */
static struct reply copy(void)
{
    EVP_CIPHER_CTX *context = read_context();

    return (struct reply){.status = crypto.EVP_CIPHER_CTX_copy(context, read_context())};
}

/* SLOT */
static struct reply free_context(void)
{
    EVP_CIPHER_CTX **slot = find_slot(read_number());

    crypto.EVP_CIPHER_CTX_free(*slot);
    *slot = NULL;
    return (struct reply){.status = 1};
}

/* SLOT LENGTH */
static struct reply announce(void)
{
    EVP_CIPHER_CTX *context = read_context();
    int length = 0;
    int status = crypto.EVP_CipherUpdate(context, NULL, &length, NULL, (int)read_number());

    return (struct reply){.status = status, .length = length};
}

static struct reply self_test(void)
{
    return (struct reply){.status = crypto.OSSL_PROVIDER_self_test(lea)};
}

static struct reply provider_status(void)
{
    int status = -1;
    OSSL_PARAM params[] = {OSSL_PARAM_int("status", &status), OSSL_PARAM_END};

    crypto.OSSL_PROVIDER_get_params(lea, params);
    return (struct reply){.status = status};
}

/* The commands below go around EVP, which never passes on a wrong size, to the dispatch table. */
static const OSSL_DISPATCH *direct_table;
void *direct_context;

const OSSL_DISPATCH *direct(int function_id)
{
    for (const OSSL_DISPATCH *entry = direct_table; entry && entry->function_id != 0; entry++)
        if (entry->function_id == function_id)
            return entry;
    die("no such function in the dispatch table");
}

static void free_direct_context(void)
{
    if (direct_context != NULL)
        OSSL_FUNC_cipher_freectx(direct(OSSL_FUNC_CIPHER_FREECTX))(direct_context);
}

static const OSSL_DISPATCH *find_dispatch_table(const char *name)
{
    int no_cache = 0;
    const OSSL_ALGORITHM *row =
        crypto.OSSL_PROVIDER_query_operation(lea, OSSL_OP_CIPHER, &no_cache);

    for (; row->algorithm_names != NULL; row++)
        if (strcspn(row->algorithm_names, ":") == strlen(name) &&
            strncmp(row->algorithm_names, name, strlen(name)) == 0)
            return row->implementation;
    die("no such cipher");
}

/* NAME KEY IV DIRECTION: starts again with a new context. */
static struct reply direct_init(void)
{
    free_direct_context();
    direct_table = find_dispatch_table(read_word());
    direct_context = OSSL_FUNC_cipher_newctx(direct(OSSL_FUNC_CIPHER_NEWCTX))(
        crypto.OSSL_PROVIDER_get0_provider_ctx(lea));

    struct buffer key = read_bytes();
    struct buffer iv = read_bytes();
    OSSL_FUNC_cipher_encrypt_init_fn *function = OSSL_FUNC_cipher_encrypt_init(
        direct(read_number() ? OSSL_FUNC_CIPHER_ENCRYPT_INIT : OSSL_FUNC_CIPHER_DECRYPT_INIT));
    int status = function(direct_context, key.data, key.size, iv.data, iv.size, NULL);

    return (struct reply){.status = status};
}

/*
 * FUNCTION_ID TRANSFER EXCESS, for update and for the one-shot call. EXCESS is added to both sizes
 * but not to the buffers, for lengths that must be refused before anything is read.
 */
static struct reply direct_update(void)
{
    OSSL_FUNC_cipher_update_fn *function = OSSL_FUNC_cipher_update(direct((int)read_number()));
    struct transfer io = read_transfer();
    size_t excess = (size_t)read_number();
    size_t length = 0;
    int status = function(direct_context, io.out.data, &length, io.out.size + excess, io.in.data,
                          io.in.size + excess);

    return (struct reply){status, (long long)length, io.out};
}

/* ROOM */
static struct reply direct_final(void)
{
    OSSL_FUNC_cipher_final_fn *function = OSSL_FUNC_cipher_final(direct(OSSL_FUNC_CIPHER_FINAL));
    struct buffer out = new_buffer((size_t)read_number(), 0);
    size_t length = 0;
    int status = function(direct_context, out.data, &length, out.size);

    return (struct reply){status, (long long)length, out};
}

static const struct {
    const char *name;
    struct reply (*run)(void);
} commands[] = {
    {"init", init},
    {"update", update},
    {"announce", announce},
    {"final", final},
    {"one-shot", one_shot},
    {"iterate", iterate},
    {"control", control},
    {"set-padding", set_padding},
    {"set-key-length", set_key_length},
    {"set-params", set_params},
    {"get-param", get_param},
    {"copy", copy},
    {"free", free_context},
    {"describe", describe},
    {"self-test", self_test},
    {"status", provider_status},
    {"direct-init", direct_init},
    {"direct-update", direct_update},
    {"direct-final", direct_final},
    {"batch-init", batch_init},
    {"batch-update", batch_update},
    {"batch-final", batch_final},
    {"batch-tags", batch_tags},
};

static struct reply run_command(const char *name)
{
    for (size_t i = 0; i < COUNT(commands); i++)
        if (strcmp(commands[i].name, name) == 0)
            return commands[i].run();
    die("no such command");
}

static void write_reasons(void)
{
    const char *detail = NULL;
    unsigned long code = 0;

    while ((code = crypto.ERR_get_error_all(NULL, NULL, NULL, &detail, NULL)) != 0) {
        const char *reason = crypto.ERR_reason_error_string(code);

        printf("\t%s: %s", reason != NULL ? reason : "(unnamed)", detail);
    }
}

int main(int argc, char **argv)
{
    if (argc != 3)
        die("usage: evp_driver LIBCRYPTO PROVIDER");
    load_libcrypto(argv[1]);

    OSSL_PROVIDER *standard = crypto.OSSL_PROVIDER_load(NULL, "default");

    lea = crypto.OSSL_PROVIDER_load(NULL, argv[2]);
    if (standard == NULL || lea == NULL)
        die("can't load the providers");

    while (begin_request()) {
        struct reply reply = run_command(read_word());

        printf("%d %lld ", reply.status, reply.length);
        write_bytes(reply.data);
        write_reasons();
        end_request();
    }

    free_direct_context();
    for (size_t i = 0; i < MAX_CONTEXTS; i++)
        crypto.EVP_CIPHER_CTX_free(contexts[i]);
    return crypto.OSSL_PROVIDER_unload(lea) && crypto.OSSL_PROVIDER_unload(standard) ? 0 : 1;
}
