/* SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause */
/* For the core, in place of the C library's. */
#include <linux/types.h>

#define UINT64_C(value) value##ULL
