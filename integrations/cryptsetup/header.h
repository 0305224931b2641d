/* Where a volume's LUKS header uses LEA. */
#ifndef LEA_HEADER_H
#define LEA_HEADER_H

#include <stdbool.h>
#include <stdint.h>

struct header {
    int version;   /* 1 or 2, or 0 if there is no readable header */
    bool lea_data; /* during a re-encryption, on either side of it */
    bool reencrypting;
    bool has_digest_zero;            /* LUKS2 only. Each re-encryption alternates 0 and 1. */
    uint32_t keyslots, lea_keyslots; /* bit n stands for keyslot n */
};

/* Neither writes nor prints. `path` may be NULL. */
struct header read_header(const char *path);

/* The same for an active mapping. */
struct header read_header_of_mapping(const char *name);

/* Whether a cipher's name or specification, which may be NULL, is LEA's in any letter case. */
bool is_lea(const char *cipher);

#endif
