/*
 * Usage: names_probe STEP...
 *
 * An application that takes the steps in order, and prints a line for each question.
 *
 *   load, unload    the provider, in the default context
 *   startup         has OpenSSL read its default config file
 *   spawn           runs a thread that does nothing, so that the process counts as threaded
 *   config=FILE     loads a config file into the default context
 *   private=FILE    loads one into a new context, which later steps use
 *   threads=FILE    the same in eight threads at once, each with a context that it frees
 *   race?NAME       whether eight threads that fetch the cipher at once all get it, with its OID
 *   known?OID       whether libcrypto has an object for the OID
 *   state?          the provider's legacy-names parameter
 *   named?NAME      whether EVP_get_cipherbyname finds the cipher
 *   init?NAME       whether what it finds can be given a key
 *   fetch?NAME      the OID that the fetched cipher has, "none", or "no" if there is no such cipher
 *   same?NAME       whether the two ways give the same NID, sizes and flags
 *   digest?NAME     whether the digest can be fetched
 *   errors?         whether the error queue has anything
 */
#define _POSIX_C_SOURCE 200809L

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>

#include "expect.h"
#include "lea/names.h"

#define THREADS 8

static OSSL_LIB_CTX *context;
static OSSL_PROVIDER *loaded;
static pthread_barrier_t start;

static void answer(bool yes)
{
    puts(yes ? "yes" : "no");
}

static int print_state(OSSL_PROVIDER *provider, void *unused)
{
    char *state = NULL;
    OSSL_PARAM request[] = {OSSL_PARAM_utf8_ptr(LEA_PROV_PARAM_LEGACY_NAMES, &state, 0),
                            OSSL_PARAM_END};

    (void)unused;
    if (OSSL_PROVIDER_get_params(provider, request) && state != NULL)
        puts(state);
    return 1;
}

static bool takes_a_key(const EVP_CIPHER *cipher)
{
    static const unsigned char zeros[EVP_MAX_KEY_LENGTH];
    EVP_CIPHER_CTX *operation = EVP_CIPHER_CTX_new();
    const bool takes = cipher != NULL && EVP_DecryptInit_ex(operation, cipher, NULL, zeros, zeros);

    EVP_CIPHER_CTX_free(operation);
    return takes;
}

static void print_oid(const char *name)
{
    EVP_CIPHER *cipher = EVP_CIPHER_fetch(context, name, NULL);
    char oid[64] = "none";

    if (cipher != NULL && EVP_CIPHER_get_type(cipher) != NID_undef)
        OBJ_obj2txt(oid, sizeof oid, OBJ_nid2obj(EVP_CIPHER_get_type(cipher)), 1);
    puts(cipher == NULL ? "no" : oid);
    EVP_CIPHER_free(cipher);
}

static bool both_ways_agree(const char *name)
{
    const EVP_CIPHER *named = EVP_get_cipherbyname(name);
    EVP_CIPHER *fetched = EVP_CIPHER_fetch(context, name, NULL);
    const bool agree = named != NULL && fetched != NULL &&
                       EVP_CIPHER_get_nid(named) == EVP_CIPHER_get_nid(fetched) &&
                       EVP_CIPHER_get_block_size(named) == EVP_CIPHER_get_block_size(fetched) &&
                       EVP_CIPHER_get_key_length(named) == EVP_CIPHER_get_key_length(fetched) &&
                       EVP_CIPHER_get_iv_length(named) == EVP_CIPHER_get_iv_length(fetched) &&
                       EVP_CIPHER_get_flags(named) == EVP_CIPHER_get_flags(fetched);

    EVP_CIPHER_free(fetched);
    return agree;
}

static bool has_digest(const char *name)
{
    EVP_MD *digest = EVP_MD_fetch(context, name, NULL);
    const bool has = digest != NULL;

    EVP_MD_free(digest);
    return has;
}

static void *load_with_the_others(void *own)
{
    pthread_barrier_wait(&start);

    OSSL_PROVIDER *provider = OSSL_PROVIDER_load(own, LEA_PROVIDER_NAME);
    EVP_CIPHER *cipher = EVP_CIPHER_fetch(own, "LEA-256-GCM", NULL);

    EXPECT(cipher != NULL && EVP_CIPHER_get_type(cipher) != NID_undef);
    EVP_CIPHER_free(cipher);
    OSSL_PROVIDER_unload(provider);
    return NULL;
}

/* The file must only describe the provider: OpenSSL can't read config files in several threads. */
static void load_in_threads(const char *file)
{
    pthread_t threads[THREADS];
    OSSL_LIB_CTX *contexts[THREADS];

    EXPECT(pthread_barrier_init(&start, NULL, THREADS) == 0);
    for (size_t i = 0; i < THREADS; i++) {
        contexts[i] = OSSL_LIB_CTX_new();
        EXPECT(OSSL_LIB_CTX_load_config(contexts[i], file) > 0);
        EXPECT(pthread_create(&threads[i], NULL, load_with_the_others, contexts[i]) == 0);
    }
    for (size_t i = 0; i < THREADS; i++)
        EXPECT(pthread_join(threads[i], NULL) == 0);
    for (size_t i = 0; i < THREADS; i++)
        OSSL_LIB_CTX_free(contexts[i]);
}

/* Returns `name` if the fetch gave a cipher with an OID, and otherwise NULL. */
static void *fetch_with_the_others(void *name)
{
    pthread_barrier_wait(&start);

    EVP_CIPHER *cipher = EVP_CIPHER_fetch(NULL, name, NULL);
    const bool is_whole = cipher != NULL && EVP_CIPHER_get_type(cipher) != NID_undef;

    EVP_CIPHER_free(cipher);
    return is_whole ? name : NULL;
}

static bool all_threads_fetch(char *name)
{
    pthread_t threads[THREADS];
    bool all = true;

    EXPECT(pthread_barrier_init(&start, NULL, THREADS) == 0);
    for (size_t i = 0; i < THREADS; i++)
        EXPECT(pthread_create(&threads[i], NULL, fetch_with_the_others, name) == 0);
    for (size_t i = 0; i < THREADS; i++) {
        void *result = NULL;

        EXPECT(pthread_join(threads[i], &result) == 0);
        all &= result != NULL;
    }
    return all;
}

static void *do_nothing(void *unused)
{
    return unused;
}

static void spawn(void)
{
    pthread_t thread;

    EXPECT(pthread_create(&thread, NULL, do_nothing, NULL) == 0);
    EXPECT(pthread_join(thread, NULL) == 0);
}

static bool is(const char *step, const char *kind)
{
    return strncmp(step, kind, strlen(kind)) == 0;
}

static void ask(const char *step, char *name)
{
    if (is(step, "state?"))
        OSSL_PROVIDER_do_all(context, print_state, NULL);
    else if (is(step, "named?"))
        answer(EVP_get_cipherbyname(name) != NULL);
    else if (is(step, "init?"))
        answer(takes_a_key(EVP_get_cipherbyname(name)));
    else if (is(step, "fetch?"))
        print_oid(name);
    else if (is(step, "same?"))
        answer(both_ways_agree(name));
    else if (is(step, "known?"))
        answer(OBJ_txt2nid(name) != NID_undef);
    else if (is(step, "race?"))
        answer(all_threads_fetch(name));
    else if (is(step, "digest?"))
        answer(has_digest(name));
    else if (is(step, "errors?"))
        answer(ERR_peek_error() != 0);
}

static void act(const char *step, const char *file)
{
    if (is(step, "load")) {
        loaded = OSSL_PROVIDER_try_load(NULL, LEA_PROVIDER_NAME, 1);
        EXPECT(loaded != NULL);
    } else if (is(step, "unload")) {
        EXPECT(OSSL_PROVIDER_unload(loaded));
    } else if (is(step, "startup")) {
        EXPECT(OPENSSL_init_crypto(OPENSSL_INIT_LOAD_CONFIG, NULL));
    } else if (is(step, "spawn")) {
        spawn();
    } else if (is(step, "threads=")) {
        load_in_threads(file);
    } else if (is(step, "private=")) {
        OSSL_LIB_CTX_free(context);
        context = OSSL_LIB_CTX_new();
        EXPECT(OSSL_LIB_CTX_load_config(context, file) > 0);
    } else {
        EXPECT(is(step, "config=") && OSSL_LIB_CTX_load_config(NULL, file) > 0);
    }
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        char *mark = argv[i] + strcspn(argv[i], "=?");

        if (*mark == '?')
            ask(argv[i], mark + 1);
        else
            act(argv[i], mark + 1);
    }
    OSSL_LIB_CTX_free(context);
    return 0;
}
