/*
 * Teaches an unmodified libcryptsetup LEA, in the one process that preloads this library.
 *
 * libcryptsetup has two obstacles. It fetches ciphers from a private OpenSSL context that reads no
 * configuration, and it takes a cipher's block size from a static table that it searches with
 * strcasecmp. So the provider is loaded into that context when LEA is first asked for, and "lea"
 * is made to match the table's row for AES, whose block is as long.
 *
 * The same table decides whether a new LUKS2 keyslot inherits the data's cipher, and stock
 * cryptsetup can't open an LEA keyslot. The two questions can be told apart: the search for a
 * block size comes straight after the cipher is fetched. Only that one matches, unless the user
 * allowed LEA keyslots.
 *
 * All this leans on internals, which is why lea-cryptsetup tries it on a scratch file first.
 */
#define _GNU_SOURCE /* dladdr, RTLD_NEXT */
#include "preload.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/provider.h>

#include "installed_files.h"

#define INTERPOSED __attribute__((visibility("default")))

static char *provider_name;
static bool keyslots_allowed;
static _Thread_local bool block_size_is_next;

/* Takes this library out of LD_PRELOAD, and keeps the user's own entries. */
static void hide_from_children(const char *self)
{
    const char *list = getenv("LD_PRELOAD");
    const size_t length = strlen(self);

    if (list == NULL || strncmp(list, self, length) != 0)
        return;
    if (list[length] == '\0')
        unsetenv("LD_PRELOAD");
    else if (list[length] == ':' || list[length] == ' ')
        setenv("LD_PRELOAD", list + length + 1, 1);
}

__attribute__((constructor)) static void start(void)
{
    Dl_info self;

    /*
     * libcryptsetup frees its context in a destructor, after OpenSSL's own clean-up at exit. If the
     * context has held a provider with error strings, as ours has, that crashes.
     */
    OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, NULL);
    provider_name = lea_provider_name();
    keyslots_allowed = getenv(ALLOW_LEA_KEYSLOTS_VARIABLE) != NULL;
    unsetenv(ALLOW_LEA_KEYSLOTS_VARIABLE);
    if (dladdr(&provider_name, &self) != 0)
        hide_from_children(self.dli_fname);
}

static bool is_in_libcryptsetup(const void *code)
{
    Dl_info place;

    return dladdr(code, &place) != 0 && strstr(place.dli_fname, "libcryptsetup.so") != NULL;
}

INTERPOSED EVP_CIPHER *EVP_CIPHER_fetch(OSSL_LIB_CTX *ctx, const char *algorithm,
                                        const char *properties)
{
    union {
        void *data;
        EVP_CIPHER *(*call)(OSSL_LIB_CTX *, const char *, const char *);
    } fetch;
    const bool is_ours = algorithm != NULL && strncmp(algorithm, "lea-", 4) == 0 &&
                         is_in_libcryptsetup(__builtin_return_address(0));

    fetch.data = dlsym(RTLD_NEXT, "EVP_CIPHER_fetch");
    if (fetch.data == NULL)
        return NULL;
    /* The provider stays loaded until the process ends. */
    if (is_ours && provider_name != NULL && !OSSL_PROVIDER_available(ctx, provider_name))
        OSSL_PROVIDER_try_load(ctx, provider_name, 1);

    EVP_CIPHER *cipher = fetch.call(ctx, algorithm, properties);

    /* ESSIV fetches ECB after the search, and must not leave a match for some later one. */
    block_size_is_next = is_ours && cipher != NULL && strstr(algorithm, "-ecb") == NULL;
    return cipher;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's names are reserved
INTERPOSED int strcasecmp(const char *wanted, const char *row)
{
    if ((block_size_is_next || keyslots_allowed) && strcmp(wanted, "lea") == 0 &&
        strcmp(row, "aes") == 0 && is_in_libcryptsetup(__builtin_return_address(0))) {
        block_size_is_next = false;
        return 0;
    }
    return strncasecmp(wanted, row, strlen(wanted) + 1);
}
