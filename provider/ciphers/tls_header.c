#include "ciphers/tls_header.h"

#include <string.h>

/* A header ends with the record's length, in 16 bits. */
#define LENGTH_OFFSET (EVP_AEAD_TLS1_AAD_LEN - 2)

/* The caller's length counts the explicit IV, and on receipt the tag. The AAD's counts neither. */
enum lea_reason lea_tls_set_header(struct lea_tls_header *header, bool encrypting, size_t tag_size,
                                   const uint8_t *bytes, size_t size)
{
    const size_t overhead = LEA_TLS_EXPLICIT_IV_SIZE + (encrypting ? 0 : tag_size);

    if (size != sizeof header->aad)
        return LEA_R_TLS_BAD_HEADER;

    const size_t length = (size_t)bytes[LENGTH_OFFSET] << 8 | bytes[LENGTH_OFFSET + 1];

    if (length < overhead)
        return LEA_R_TLS_BAD_HEADER;
    memcpy(header->aad, bytes, LENGTH_OFFSET);
    header->aad[LENGTH_OFFSET] = (uint8_t)((length - overhead) >> 8);
    header->aad[LENGTH_OFFSET + 1] = (uint8_t)(length - overhead);
    header->is_set = true;
    header->tag_size = tag_size;
    return LEA_R_NONE;
}
