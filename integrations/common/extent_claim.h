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
 * Claims `extent` by binding `holder`, an unnamed Unix socket. The claim lasts until the socket
 * closes. Returns 0 or an errno: EBUSY if another claim overlaps, or ENODEV if /proc doesn't list
 * the claims. If two processes race for the same extent, one wins. If their extents only overlap,
 * both may lose.
 */
int lea_claim_extent(int holder, const struct lea_extent *extent);

#endif
