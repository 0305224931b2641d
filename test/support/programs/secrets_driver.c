/*
 * Makes one EVP call a request, and watches what happens to the secrets in it.
 *
 *   secrets_driver traces      a reply also has the call's traces: see traces.h
 *   secrets_driver valgrind    secrets are marked undefined, and lea_declassify's result defined
 *   secrets_driver valgrind-without-declassifying
 *   secrets_driver plain       it only makes the calls, for an emulator to watch
 *
 * A call is CALL NAME NUMBER SECRET PUBLIC, in the protocol of protocol.h, and `calls` lists them.
 * Its reply is 1 or 0 for success, and the length of the output. Three other requests make no
 * call: `backend` gives the build info, `address` where the module is, and `heap` the heap since
 * the last `new`.
 *
 * `new-batch` makes a context for the pipeline calls, which goes round EVP. Their SECRET or PUBLIC
 * is every message's in a row, and an update's NAME gives their sizes, with commas between.
 */
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cipher_table.h"
#include "lea/names.h"
#include "protocol.h"
#include "traces.h"

#ifndef _WIN32
#include <dlfcn.h>
#endif

static bool declassifying;

#if __has_include(<valgrind/memcheck.h>)
#include <valgrind/memcheck.h>

/* Valgrind runs this in place of the module's function. NONE stands for files without a soname. */
#define DECLASSIFY I_REPLACE_SONAME_FNNAME_ZU(NONE, lea_declassify)
uint32_t DECLASSIFY(uint32_t verdict);
__attribute__((used, visibility("default"))) uint32_t DECLASSIFY(uint32_t verdict)
{
    if (declassifying)
        (void)VALGRIND_MAKE_MEM_DEFINED(&verdict, sizeof verdict);
    return verdict;
}

static void classify(struct buffer secret, size_t skipped)
{
    (void)secret, (void)skipped; /* the macro is empty for a processor that Valgrind lacks */
    if (!RUNNING_ON_VALGRIND)
        die("not under Valgrind");
    (void)VALGRIND_MAKE_MEM_UNDEFINED(secret.data + skipped, secret.size - skipped);
}
#else
static void classify(struct buffer secret, size_t skipped)
{
    (void)secret, (void)skipped;
    die("built without Valgrind's headers");
}
#endif

static OSSL_PROVIDER *provider;
static EVP_CIPHER_CTX *context;
static EVP_MAC_CTX *mac;

static struct {
    void *context; /* NULL unless it stands in for the other */
    struct cipher_table table;
    bool encrypting;
    size_t count;
} batch;

static struct {
    int (*call)(void);
    const char *name;
    size_t number;
    struct buffer secret, public, out;
    int succeeded, written;
} request;

static int new_context(void)
{
    EVP_CIPHER *cipher = EVP_CIPHER_fetch(NULL, request.name, LEA_PROVIDER_PROPERTY);

    forget_the_heap();
    context = EVP_CIPHER_CTX_new();

    const int result = EVP_CipherInit_ex2(context, cipher, NULL, NULL, (int)request.number, NULL);

    EVP_CIPHER_free(cipher);
    return result;
}

static int init(void)
{
    return EVP_CipherInit_ex2(context, NULL, request.secret.data, request.public.data, -1, NULL);
}

static int set(OSSL_PARAM param)
{
    const OSSL_PARAM params[] = {param, OSSL_PARAM_END};

    if (batch.context != NULL)
        return batch.table.set(batch.context, params);
    return EVP_CIPHER_CTX_set_params(context, params);
}

static int set_number(void)
{
    return set(OSSL_PARAM_construct_size_t(request.name, &request.number));
}

/* Without data, NUMBER is the size. */
static int set_octets(void)
{
    const struct buffer value = request.secret.data != NULL ? request.secret : request.public;

    return set(
        OSSL_PARAM_construct_octet_string(request.name, value.data, value.size + request.number));
}

static int set_string(void)
{
    return set(OSSL_PARAM_construct_utf8_string(request.name, (char *)request.public.data,
                                                request.public.size));
}

static int get_octets(void)
{
    OSSL_PARAM params[] = {
        OSSL_PARAM_construct_octet_string(request.name, request.out.data, request.number),
        OSSL_PARAM_END,
    };

    return EVP_CIPHER_CTX_get_params(context, params);
}

static int update_into(uint8_t *out)
{
    return EVP_CipherUpdate(context, out, &request.written, request.secret.data,
                            (int)request.secret.size);
}

static int add_aad(void)
{
    return update_into(NULL);
}

static int announce_length(void)
{
    return EVP_CipherUpdate(context, NULL, &request.written, NULL, (int)request.number);
}

static int update(void)
{
    return update_into(request.out.data);
}

static int update_in_place(void)
{
    return update_into(request.secret.data);
}

static int final(void)
{
    return EVP_CipherFinal_ex(context, request.out.data, &request.written);
}

static int new_batch(void)
{
    batch.table = find_cipher_table(provider, request.name);
    batch.encrypting = request.number != 0;
    forget_the_heap();
    batch.context = batch.table.new_context(OSSL_PROVIDER_get0_provider_ctx(provider));
    return batch.context != NULL;
}

/* NUMBER is the count of messages. */
static int init_batch(void)
{
    const size_t iv_size = request.public.size / request.number;
    const uint8_t *ivs[MAX_PIPES];

    batch.count = request.number;
    EXPECT(batch.count <= MAX_PIPES);
    for (size_t i = 0; i < batch.count; i++)
        ivs[i] = request.public.data + i * iv_size;
    return batch.table.pipeline_init[batch.encrypting](
        batch.context, request.secret.data, request.secret.size, batch.count, ivs, iv_size, NULL);
}

/* An update, or without SECRET a final. */
static int step_batch(bool has_output)
{
    const uint8_t *in[MAX_PIPES] = {NULL};
    uint8_t *out[MAX_PIPES] = {NULL};
    size_t sizes[MAX_PIPES] = {0};
    size_t capacities[MAX_PIPES] = {0};
    size_t written[MAX_PIPES] = {0};
    const bool is_final = request.secret.data == NULL;
    const char *list = request.name;

    for (size_t i = 0, at = 0; i < batch.count; at += sizes[i++]) {
        if (!is_final) {
            char *end = NULL;

            sizes[i] = strtoul(list, &end, 10);
            list = end + (*end == ',');
            EXPECT(sizes[i] <= request.secret.size - at);
            in[i] = request.secret.data + at;
        }
        out[i] = request.out.data + at + i * EVP_MAX_BLOCK_LENGTH;
        capacities[i] = sizes[i] + EVP_MAX_BLOCK_LENGTH;
    }

    const int result =
        is_final ? batch.table.pipeline_final(batch.context, batch.count, out, written, capacities)
                 : batch.table.pipeline_update(batch.context, batch.count, has_output ? out : NULL,
                                               written, capacities, in, sizes);

    for (size_t i = 0; i < batch.count; i++)
        request.written += (int)written[i];
    return result;
}

static int add_batch_aad(void)
{
    return step_batch(false);
}

static int crypt_batch(void)
{
    return step_batch(true);
}

/* Sets the tags in SECRET, or without one gets them. NUMBER is the size of each. */
static int pass_batch_tags(void)
{
    const bool sets = request.secret.data != NULL;
    uint8_t *tags[MAX_PIPES];
    void *list = tags;
    OSSL_PARAM params[] = {
        OSSL_PARAM_octet_ptr(LEA_CIPHER_PARAM_PIPELINE_TAG, &list, request.number),
        OSSL_PARAM_END,
    };

    for (size_t i = 0; i < batch.count; i++)
        tags[i] = (sets ? request.secret : request.out).data + i * request.number;
    return sets ? batch.table.set(batch.context, params) : batch.table.get(batch.context, params);
}

/* Succeeds if NUMBER is the set of messages that failed. */
static int compare_failures(void)
{
    size_t failures = 0;
    OSSL_PARAM params[] = {OSSL_PARAM_size_t(LEA_CIPHER_PARAM_PIPELINE_FAILURES, &failures),
                           OSSL_PARAM_END};

    return batch.table.get(batch.context, params) && failures == request.number;
}

static int new_mac(void)
{
    EVP_MAC *algorithm = EVP_MAC_fetch(NULL, LEA_CMAC_NAME, LEA_PROVIDER_PROPERTY);

    forget_the_heap();
    mac = EVP_MAC_CTX_new(algorithm);
    EVP_MAC_free(algorithm);
    return mac != NULL;
}

static int init_mac(void)
{
    return EVP_MAC_init(mac, request.secret.data, request.secret.size, NULL);
}

static int update_mac(void)
{
    return EVP_MAC_update(mac, request.secret.data, request.secret.size);
}

static int final_mac(void)
{
    size_t written = 0;

    return EVP_MAC_final(mac, request.out.data, &written, request.out.size);
}

static int copy_mac(void)
{
    EVP_MAC_CTX *duplicate = EVP_MAC_CTX_dup(mac);

    EVP_MAC_CTX_free(mac);
    mac = duplicate;
    return mac != NULL;
}

static int free_context(void)
{
    EVP_MAC_CTX_free(mac);
    mac = NULL;
    if (batch.context != NULL)
        batch.table.free_context(batch.context);
    batch.context = NULL;
    EVP_CIPHER_CTX_free(context);
    context = NULL;
    return 1;
}

/* Goes on with a copy. */
static int copy(void)
{
    EVP_CIPHER_CTX *duplicate = EVP_CIPHER_CTX_new();
    const int result = EVP_CIPHER_CTX_copy(duplicate, context);

    free_context();
    context = duplicate;
    return result;
}

static int copy_batch(void)
{
    void *duplicate = batch.table.duplicate(batch.context);

    free_context();
    batch.context = duplicate;
    return duplicate != NULL;
}

static const struct {
    const char *word;
    int (*call)(void);
} calls[] = {
    {"new", new_context},
    {"init", init},
    {"number", set_number},
    {"octets", set_octets},
    {"string", set_string},
    {"get", get_octets},
    {"aad", add_aad},
    {"update", update},
    {"in-place", update_in_place},
    {"final", final},
    {"copy", copy},
    {"free", free_context},
    {"length", announce_length},
    {"new-batch", new_batch},
    {"init-batch", init_batch},
    {"batch-aad", add_batch_aad},
    {"batch-update", crypt_batch},
    {"batch-final", crypt_batch},
    {"batch-tags", pass_batch_tags},
    {"batch-failures", compare_failures},
    {"copy-batch", copy_batch},
    {"new-mac", new_mac},
    {"mac-init", init_mac},
    {"mac-update", update_mac},
    {"mac-final", final_mac},
    {"copy-mac", copy_mac},
};

static void read_call(const char *word)
{
    request.call = NULL;
    for (size_t i = 0; i < sizeof calls / sizeof calls[0]; i++)
        if (strcmp(word, calls[i].word) == 0)
            request.call = calls[i].call;
    if (request.call == NULL)
        die("no such call");
    request.name = read_word();
    request.number = (size_t)read_number();
    request.secret = read_bytes();
    request.public = read_bytes();
    request.out = new_buffer(request.secret.size + (size_t)MAX_PIPES * EVP_MAX_BLOCK_LENGTH, 0);
    request.written = 0;
}

static void make_call(void)
{
    request.succeeded = request.call() > 0;
}

static void answer_call(bool tracing, bool classifying)
{
    if (tracing) {
        call_traced(make_call);
    } else {
        /* A TLS record starts with its explicit IV, which is public: NUMBER bytes. */
        const size_t skipped = request.call == update_in_place ? request.number : 0;

        if (classifying)
            classify(request.secret, skipped);
        make_call();
    }
    (void)printf("%d %d", request.succeeded, request.written);
    if (tracing)
        write_call_traces();
}

static void write_backend(void)
{
    char *info = NULL;
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_BUILDINFO, &info, 0),
                           OSSL_PARAM_END};

    if (!OSSL_PROVIDER_get_params(provider, params))
        die("no build info");
    (void)fputs(info, stdout);
}

static void write_address(void)
{
#ifdef _WIN32
    die("no emulator watches a Windows program");
#else
    Dl_info module;

    if (dladdr(OSSL_PROVIDER_get0_dispatch(provider), &module) == 0)
        die("can't find the module");
    (void)printf("%p", module.dli_fbase);
#endif
}

int main(int argc, char **argv)
{
    if (argc != 2)
        die("usage: secrets_driver traces|valgrind|valgrind-without-declassifying|plain");

    const bool tracing = strcmp(argv[1], "traces") == 0;
    const bool plain = strcmp(argv[1], "plain") == 0;

    declassifying = strcmp(argv[1], "valgrind") == 0;
    if (tracing)
        keep_the_heap();
    provider = OSSL_PROVIDER_load(NULL, LEA_PROVIDER_NAME);
    if (provider == NULL)
        die("can't load the provider");
    while (begin_request()) {
        const char *word = read_word();

        if (strcmp(word, "backend") == 0) {
            write_backend();
        } else if (strcmp(word, "address") == 0) {
            write_address();
        } else if (strcmp(word, "heap") == 0) {
            write_heap();
        } else {
            read_call(word);
            answer_call(tracing, !plain);
        }
        end_request();
    }
    return !OSSL_PROVIDER_unload(provider);
}
