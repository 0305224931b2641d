#include "sector.h"

#include <stdlib.h>

#include "cipher/bytes.h"
#include "cipher/kernels.h"

struct sector_cipher {
    struct lea_key data_key;
    struct lea_key tweak_key;
    const struct lea_backend *backend;
};

struct sector_cipher *sector_cipher_new(const uint8_t *key, size_t size)
{
    struct sector_cipher *cipher = malloc(sizeof *cipher);
    const char *variable = lea_capability_variable;

    if (cipher == NULL)
        return NULL;
    cipher->backend = lea_select_backend(lea_probe_cpu(variable ? getenv(variable) : NULL));
    lea_set_key(&cipher->data_key, key, size / 2);
    lea_set_encrypt_key(&cipher->tweak_key, key + size / 2, size / 2);
    return cipher;
}

void sector_crypt(const struct sector_cipher *cipher, bool encrypting, const uint8_t *iv,
                  uint8_t *text, size_t size)
{
    const struct lea_backend *backend = cipher->backend;
    lea_mode_kernel *kernel = encrypting ? backend->xts_encrypt : backend->xts_decrypt;
    uint8_t tweak[LEA_BLOCK_SIZE];

    backend->encrypt_block(&cipher->tweak_key, tweak, iv);
    kernel(&cipher->data_key, text, text, size / LEA_BLOCK_SIZE, tweak);
    lea_wipe(tweak, sizeof tweak);
}
