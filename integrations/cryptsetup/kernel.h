/* What the running Linux kernel can do. */
#ifndef LEA_KERNEL_H
#define LEA_KERNEL_H

#include <stdbool.h>

/*
 * Returns NULL if Linux has LEA, loading lea.ko if needed. Otherwise returns a message with the
 * cause and the remedy. The message is never freed.
 */
const char *why_kernel_lacks_lea(void);

/* Returns whether a path, which may be NULL, is a block device that is mapped or mounted. */
bool kernel_holds(const char *path);

#endif
