/* SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause */
/* LEA and its modes, as Linux's crypto API sees them. */
#ifndef LEA_LINUX_ALGORITHMS_H
#define LEA_LINUX_ALGORITHMS_H

/* Registers all or none, once the back ends are chosen. Returns 0 or a negative errno. */
int lea_register_algorithms(void);

void lea_unregister_algorithms(void);

#endif
