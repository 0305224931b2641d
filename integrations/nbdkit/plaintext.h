/* Reads and writes of any size and alignment, from any thread, on a volume's encrypted sectors. */
#ifndef LEA_PLAINTEXT_H
#define LEA_PLAINTEXT_H

#include <nbdkit-filter.h>

#include "volume.h"

/* Both return 0 or an errno. nbdkit has checked that the range lies within the volume. */
int lea_read_plaintext(const struct lea_volume *volume, nbdkit_next *next, uint8_t *text,
                       size_t size, uint64_t offset);

/* NULL `text` stands for zeros. `flags` go with every write to `next`. */
int lea_write_plaintext(const struct lea_volume *volume, nbdkit_next *next, const uint8_t *text,
                        size_t size, uint64_t offset, uint32_t flags);

#endif
