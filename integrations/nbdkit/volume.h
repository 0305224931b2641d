/* An LEA LUKS volume: locked, found fit to serve, and unlocked. */
#ifndef LEA_VOLUME_H
#define LEA_VOLUME_H

#include "image.h"
#include "sector_cipher.h"
#include "unlock.h"

struct lea_volume {
    struct lea_image image;
    struct lea_image detached_header; /* closed if the header is in the image */
    uint64_t data_offset, data_size;  /* in bytes */
    struct lea_sector_format format;
    struct lea_sector_cipher *cipher;
    bool wrong_passphrase; /* it failed to open for that reason */
};

/*
 * Opens a volume without writing to it. `volume` must be zeroed, and `header` may be NULL. Asks for
 * the passphrase only after all other checks pass. On failure, logs why and returns false. Close
 * the volume in either case.
 */
bool lea_volume_open(struct lea_volume *volume, const char *image, const char *header,
                     const struct lea_secret_source *source);

/* Wipes the keys and gives up the locks. It may be called again. */
void lea_volume_close(struct lea_volume *volume);

static inline bool lea_volume_is_detached(const struct lea_volume *volume)
{
    return volume->detached_header.path != NULL;
}

#endif
