/* SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause */
/* Loading and unloading. Linux has no test of its own for LEA, and would trust whatever it got. */
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/module.h>
#include <linux/slab.h>

#include "algorithms.h"
#include "cipher/known_answers.h"
#include "simd.h"
#include "version.h"

struct self_test {
    struct lea_trial trial;
    bool passed;
};

static void __init try_backend(const struct lea_backend *backend, void *job)
{
    struct self_test *test = job;
    const char *wrong = lea_find_wrong_kernel(&test->trial, backend);

    if (wrong != NULL)
        pr_err("the self-test of %s failed on the %s back end\n", wrong, backend->name);
    test->passed = wrong == NULL;
}

/*
 * Leaves lea_fastest at the first back end that passes, since a root may depend on this module. The
 * portable one must pass: it serves wherever SIMD is forbidden.
 */
static int __init choose_tested_backends(void)
{
    /* A size that is a power of two is also its alignment. */
    struct self_test *test = kzalloc(roundup_pow_of_two(sizeof *test), GFP_KERNEL);

    if (test == NULL)
        return -ENOMEM;
    lea_choose_backends();
    try_backend(lea_portable, test);

    const int result = test->passed ? 0 : -ELIBBAD;

    while (result == 0 && lea_fastest != lea_portable) {
        lea_with_simd(try_backend, test);
        if (test->passed)
            break;
        lea_choose_slower_backend();
        pr_warn("falling back to the %s back end\n", lea_fastest->name);
    }
    kfree(test);
    return result;
}

static int __init load(void)
{
    return choose_tested_backends() ?: lea_register_algorithms();
}

static void __exit unload(void)
{
    lea_unregister_algorithms();
}

module_init(load);
module_exit(unload);

MODULE_DESCRIPTION("The LEA block cipher (KS X 3246), with ECB, CBC, CTR and XTS");
MODULE_VERSION(LEA_VERSION);
MODULE_LICENSE("Dual BSD/GPL");
