/* What the running Linux kernel can do. */
#ifndef LEA_KERNEL_H
#define LEA_KERNEL_H

#include <stdbool.h>

/*
 * Returns NULL if the kernel has LEA, after loading the module if need be. Otherwise returns lines
 * that say why it hasn't and what to do, which are never freed.
 */
const char *why_kernel_lacks_lea(void);

/* Whether a path, which may be NULL, is a block device that is mapped or mounted. */
bool kernel_holds(const char *path);

#endif
