/* The calls that lea.ko makes for one request of dm-crypt's. */
#ifndef LEA_BENCH_SECTOR_H
#define LEA_BENCH_SECTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct sector_cipher;

/* On the back end that the provider would choose. For `free`; NULL if memory is short. */
struct sector_cipher *sector_cipher_new(const uint8_t *key, size_t size);

void sector_crypt(const struct sector_cipher *cipher, bool encrypting, const uint8_t *iv,
                  uint8_t *text, size_t size);

#ifdef __cplusplus
}
#endif

#endif
