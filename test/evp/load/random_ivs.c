/*
 * Usage: random_ivs fork | starve
 *
 * fork: prints the IVs that a family of processes draws, each on its copy of the same contexts.
 * starve: checks that nothing is encrypted while the system has no random bytes to give.
 */
#define _DEFAULT_SOURCE

#include <errno.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"

enum {
    GENERATIONS = 6,
    IV_SIZE = 12
};

static bool starving;

/* The module finds this before the C library's. */
__attribute__((visibility("default"))) int getentropy(void *buffer, size_t length)
{
    if (!starving)
        return getrandom(buffer, length, 0) == (ssize_t)length ? 0 : -1;
    errno = ENOSYS;
    return -1;
}

/* The two ways to a random IV: encrypting without one, and giving only TLS's fixed part. */
static bool draw_whole(EVP_CIPHER_CTX *context)
{
    uint8_t text[1] = {0};
    int size = 0;

    return EVP_EncryptUpdate(context, text, &size, text, sizeof text);
}

static bool draw_explicit_part(EVP_CIPHER_CTX *context)
{
    uint8_t fixed[EVP_GCM_TLS_FIXED_IV_LEN] = {0};

    return EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_GCM_SET_IV_FIXED, sizeof fixed, fixed) > 0;
}

static void print_iv(const EVP_CIPHER_CTX *keyed, bool (*draw)(EVP_CIPHER_CTX *))
{
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    uint8_t iv[IV_SIZE];

    EXPECT(EVP_CIPHER_CTX_copy(context, keyed) && draw(context));
    EXPECT(EVP_CIPHER_CTX_get_original_iv(context, iv, sizeof iv));
    for (size_t i = 0; i < sizeof iv; i++)
        printf("%02x", iv[i]);
    printf("\n");
    EXPECT(fflush(stdout) == 0);
    EVP_CIPHER_CTX_free(context);
}

/* Every process draws before each fork, so that any pool of random bytes would be inherited. */
static void draw_and_fork(const EVP_CIPHER_CTX *keyed)
{
    for (int generation = 0; generation < GENERATIONS; generation++) {
        int status = 0;

        print_iv(keyed, draw_whole);
        print_iv(keyed, draw_explicit_part);

        const pid_t child = fork();

        EXPECT(child == 0 || (child > 0 && waitpid(child, &status, 0) == child && status == 0));
    }
}

static void starve(EVP_CIPHER_CTX *keyed)
{
    starving = true;
    EXPECT(!draw_explicit_part(keyed) && failed_with("no random bytes"));
    EXPECT(!draw_whole(keyed) && failed_with("no random bytes"));
    starving = false;
    EXPECT(draw_whole(keyed));
}

int main(int argc, char **argv)
{
    struct library library;

    EXPECT(argc == 2 && open_library(&library));

    EVP_CIPHER *cipher = EVP_CIPHER_fetch(library.context, "LEA-128-GCM", NULL);
    EVP_CIPHER_CTX *keyed = EVP_CIPHER_CTX_new();

    EXPECT(EVP_EncryptInit_ex2(keyed, cipher, test_key, NULL, NULL));
    if (strcmp(argv[1], "fork") == 0)
        draw_and_fork(keyed);
    else
        starve(keyed);
    EVP_CIPHER_CTX_free(keyed);
    EVP_CIPHER_free(cipher);
    close_library(&library);
    return 0;
}
