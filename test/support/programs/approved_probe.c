/*
 * approved_probe ROUTE FOLDER [COMMAND]: loads lea-approved.so from FOLDER by the ROUTE `name`,
 * `path`, `config` (from OPENSSL_CONF) or `private`, and prints what it serves.
 *
 * With a COMMAND, it then runs that, changes to the root folder, and repeats the self-test
 * in a second library context.
 *
 * The route `flips` loads FOLDER's copy once for each byte offset on stdin, with that byte changed,
 * and prints the offsets at which it still served.
 */
#define _POSIX_C_SOURCE 200809L

#include <fcntl.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "expect.h"
#include "lea/names.h"

static char path[4096];

/* libcrypto may have cached an algorithm, so only a new context shows that it is served. */
static void print_cipher(EVP_CIPHER *cipher, void *provider)
{
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();

    if (EVP_CIPHER_get0_provider(cipher) == provider &&
        EVP_EncryptInit_ex2(context, cipher, NULL, NULL, NULL))
        printf("serves %s\n", EVP_CIPHER_get0_name(cipher));
    EVP_CIPHER_CTX_free(context);
}

static void print_mac(EVP_MAC *mac, void *provider)
{
    EVP_MAC_CTX *context = EVP_MAC_get0_provider(mac) == provider ? EVP_MAC_CTX_new(mac) : NULL;

    if (context != NULL)
        printf("serves %s\n", EVP_MAC_get0_name(mac));
    EVP_MAC_CTX_free(context);
}

static void print_state(OSSL_LIB_CTX *library, OSSL_PROVIDER *provider)
{
    const char *failed = NULL;
    size_t min_tag_size = 0;
    OSSL_PARAM params[] = {
        OSSL_PARAM_utf8_ptr(LEA_PROV_PARAM_FAILED_TEST, (void *)&failed, 0),
        OSSL_PARAM_size_t(LEA_PROV_PARAM_MIN_TAG_LENGTH, &min_tag_size),
        OSSL_PARAM_END,
    };

    EXPECT(OSSL_PROVIDER_get_params(provider, params));
    printf("failed '%s'\nmin-tag-length %zu\n", failed, min_tag_size);
    EVP_CIPHER_do_all_provided(library, print_cipher, provider);
    EVP_MAC_do_all_provided(library, print_mac, provider);
    if (EVP_get_cipherbyname("LEA-128-CBC") != NULL)
        puts("has legacy names");
}

static void flip(int fd, off_t offset)
{
    unsigned char byte = 0;

    EXPECT(pread(fd, &byte, 1, offset) == 1);
    byte ^= (unsigned char)(1U << offset % 8);
    EXPECT(pwrite(fd, &byte, 1, offset) == 1);
}

/* In a child, since a damaged module may crash or hang. */
static int serves(void)
{
    enum {
        SERVES = 42
    };
    const struct rlimit no_core = {0, 0};
    const pid_t child = fork();
    int status = 0;

    if (child == 0) {
        setrlimit(RLIMIT_CORE, &no_core);
        alarm(2);
        OSSL_PROVIDER_load(NULL, path);
        _exit(EVP_CIPHER_fetch(NULL, "LEA-128-CTR", LEA_APPROVED_PROPERTY) != NULL ? SERVES : 0);
    }
    EXPECT(child > 0 && waitpid(child, &status, 0) == child);
    return WIFEXITED(status) && WEXITSTATUS(status) == SERVES;
}

static void try_flips(void)
{
    const int fd = open(path, O_RDWR);
    char line[32];

    EXPECT(fd >= 0 && OSSL_PROVIDER_load(NULL, "null") != NULL && serves());
    while (fgets(line, sizeof line, stdin) != NULL) {
        const off_t offset = strtol(line, NULL, 10);

        flip(fd, offset);
        if (serves())
            printf("%s", line);
        flip(fd, offset);
    }
    EXPECT(serves());
}

int main(int argc, char **argv)
{
    EXPECT(argc >= 3);

    const char *route = argv[1];
    OSSL_LIB_CTX *library = strcmp(route, "private") == 0 ? OSSL_LIB_CTX_new() : NULL;

    (void)snprintf(path, sizeof path, "%s/" LEA_APPROVED_PROVIDER_NAME ".so", argv[2]);
    if (strcmp(route, "flips") == 0) {
        try_flips();
        return 0;
    }
    if (strcmp(route, "config") != 0) {
        EXPECT(OSSL_PROVIDER_set_default_search_path(library, argv[2]));
        EXPECT(OSSL_PROVIDER_load(library,
                                  strcmp(route, "path") == 0 ? path : LEA_APPROVED_PROVIDER_NAME) !=
               NULL);
    }

    const EVP_CIPHER *cipher = EVP_CIPHER_fetch(library, "LEA-128-GCM", LEA_APPROVED_PROPERTY);

    EXPECT(cipher != NULL);

    OSSL_PROVIDER *provider = (OSSL_PROVIDER *)EVP_CIPHER_get0_provider(cipher);

    if (argc > 3) {
        OSSL_LIB_CTX *second = OSSL_LIB_CTX_new();

        EXPECT(OSSL_PROVIDER_set_default_search_path(second, argv[2]));

        OSSL_PROVIDER *twin = OSSL_PROVIDER_load(second, LEA_APPROVED_PROVIDER_NAME);

        EXPECT(twin != NULL);
        EXPECT(system(argv[3]) == 0 && chdir("/") == 0); /* NOLINT(cert-env33-c): the test's own */
        printf("self-test %d\n", OSSL_PROVIDER_self_test(twin));
    }
    print_state(library, provider);
    return 0;
}
