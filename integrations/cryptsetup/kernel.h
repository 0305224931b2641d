/* What the running kernel can do. */
#ifndef LEA_KERNEL_H
#define LEA_KERNEL_H

#include <stdbool.h>

/* Whether LEA is built in or loaded. Where the kernel has AF_ALG, asking loads the module. */
bool kernel_has_lea(void);

/* Whether a path, which may be NULL, is a block device that is mapped or mounted. */
bool kernel_holds(const char *path);

#endif
