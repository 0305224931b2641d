/* dm-crypt's sector formats for LEA, through EVP in a library context of their own. */
#ifndef LEA_SECTOR_CIPHER_H
#define LEA_SECTOR_CIPHER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LEA_MAX_SECTOR_SIZE 4096
#define LEA_MAX_VOLUME_KEY_SIZE 64

/*
 * The most bytes that one call processes. This bounds a request's memory, and keeps the text in
 * cache between the cipher and Linux's I/O. It equals 64 of the largest sectors, which CBC encrypts
 * in parallel.
 */
#define LEA_MAX_RUN_SIZE ((size_t)256 * 1024)

struct lea_sector_format {
    bool essiv; /* cbc-essiv:sha256, or else xts-plain64 */
    size_t key_size;
    size_t sector_size;
};

struct lea_sector_cipher;

/* Keeps no pointer to its arguments. On failure it reports why, and returns NULL. */
struct lea_sector_cipher *lea_sector_cipher_new(const struct lea_sector_format *format,
                                                const uint8_t *key);

/* Wipes the keys. Takes NULL. */
void lea_sector_cipher_free(struct lea_sector_cipher *cipher);

/*
 * Encrypts or decrypts whole sectors, in place or not. Thread-safe. `offset` is in bytes from the
 * start of the data, and `size` is 1 to LEA_MAX_RUN_SIZE. On failure, logs why and returns false.
 */
bool lea_crypt_sectors(const struct lea_sector_cipher *cipher, bool encrypting, uint64_t offset,
                       uint8_t *out, const uint8_t *in, size_t size);

#endif
