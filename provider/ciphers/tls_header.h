/* The header of a TLS 1.2 record, which is the AAD of GCM (RFC 5288) and of CCM (RFC 6655). */
#ifndef LEA_TLS_HEADER_H
#define LEA_TLS_HEADER_H

#include <openssl/evp.h>
#include <stdbool.h>

#include "lea/reasons.h"

/* An IV is a fixed part followed by an explicit part, which is sent before the record's text. */
#define LEA_TLS_FIXED_IV_SIZE ((size_t)4)
#define LEA_TLS_EXPLICIT_IV_SIZE ((size_t)8)

struct lea_tls_header {
    uint8_t aad[EVP_AEAD_TLS1_AAD_LEN]; /* it starts with the record's sequence number */
    bool is_set;                        /* if true, the next update is a whole record */
    size_t tag_size; /* the bytes that a tag adds to a record; 0 until a header is set */
};

/* Implements EVP_CTRL_AEAD_TLS1_AAD. */
enum lea_reason lea_tls_set_header(struct lea_tls_header *header, bool encrypting, size_t tag_size,
                                   const uint8_t *bytes, size_t size);

#endif
