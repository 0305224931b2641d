#define _GNU_SOURCE /* pread */
#include "proof.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ciphers.h"
#include "header.h"
#include "program.h"
#include "report.h"
#include "scratch.h"

enum {
    DATA_SIZE = 4096,
    HEADER_SIZE = 512 * 1024,
    BLOCK_SIZE = 16,
};

/* The volume key and the passphrase. It protects nothing. */
static const char key[] = "lea-cryptsetup's scratch volume.";

/* The last block of DATA_SIZE zeros in 512-byte sectors under that key, as Crypto++ has it. */
static const struct trial {
    const char *cipher;
    uint8_t last_block[BLOCK_SIZE];
} trials[] = {
    {LEA_XTS,
     {0xcb, 0x8f, 0xa9, 0x44, 0x2a, 0x0c, 0x47, 0xd6, 0x88, 0xd5, 0xe2, 0x7b, 0x5a, 0xc6, 0x6d,
      0x03}},
    {LEA_ESSIV,
     {0xe4, 0x62, 0x6e, 0xd3, 0xa0, 0x1e, 0x04, 0x31, 0x68, 0xf1, 0xf7, 0x40, 0xd7, 0x4a, 0x6f,
      0xf6}},
};

static const char *fault_in_result(const struct trial *trial, int data, const char *header_path)
{
    const struct lea_header header = lea_read_header(header_path);
    uint8_t block[BLOCK_SIZE];

    if (pread(data, block, sizeof block, DATA_SIZE - BLOCK_SIZE) != BLOCK_SIZE ||
        memcmp(block, trial->last_block, sizeof block) != 0)
        return "what it wrote is not LEA's ciphertext";
    if (header.keyslots == 0 || header.lea_keyslots != 0)
        return "it didn't keep the keyslot AES";
    return NULL;
}

static void run_trial(const char *cryptsetup, const struct trial *trial)
{
    const struct scratch key_file = make_scratch(key, sizeof key - 1);
    const struct scratch data = make_scratch("", DATA_SIZE), header = make_scratch("", HEADER_SIZE);
    /* clang-format off */
    const char *const argv[] = {
        cryptsetup, "reencrypt", "--encrypt", data.path, "--header", header.path,
        "--type=luks2", "--cipher", trial->cipher, "--key-size=256", "--sector-size=512",
        "--volume-key-file", key_file.path, "--key-file", key_file.path, "--force-password",
        "--pbkdf=pbkdf2", "--pbkdf-force-iterations=1000", "--luks2-keyslots-size=256k",
        "--resilience=none", "--batch-mode", "--disable-locks", "--disable-keyring",
        "--force-offline-reencrypt", NULL,
    };
    /* clang-format on */
    char *output = NULL;
    const char *fault = run_captured(argv, true, &output)
                            ? fault_in_result(trial, data.fd, header.path)
                            : "it failed";

    if (fault != NULL)
        fail(EXIT_REFUSED,
             "%s can't be trusted with LEA, so no disk was touched.\n"
             "When asked to encrypt a scratch file with %s, %s.\n%s"
             "It must be version 2.5 or later, linked dynamically to libcryptsetup and OpenSSL,\n"
             "outside FIPS mode, with lea.so in OpenSSL's modules directory.",
             cryptsetup, trial->cipher, fault, output);
    free(output);
    close(key_file.fd);
    close(data.fd);
    close(header.fd);
}

void prove_lea(const char *cryptsetup)
{
    for (size_t i = 0; i < sizeof trials / sizeof *trials; i++)
        run_trial(cryptsetup, &trials[i]);
}
