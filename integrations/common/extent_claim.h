/*
 * Claims on extents, among the processes of one network namespace.
 *
 * A claim is a name in the abstract namespace of Unix sockets, which spells out the extent. So it
 * needs no access to the underlying file or disk, is shared by all users, and leaves nothing stale.
 */
#ifndef LEA_EXTENT_CLAIM_H
#define LEA_EXTENT_CLAIM_H

#include "extent.h"

/*
 * Names an unnamed Unix socket after the extent, which is then claimed until the socket closes.
 * Returns 0 or an errno: EBUSY if another claim overlaps, and ENODEV if /proc doesn't list them.
 * Of two that race for one extent, one wins. For different ones that overlap, both may lose.
 */
int lea_claim_extent(int holder, const struct lea_extent *extent);

#endif
