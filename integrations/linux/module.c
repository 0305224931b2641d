/* SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause */
/* Loading and unloading. Linux has no test of its own for LEA, and would trust whatever it got. */
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/module.h>
#include <linux/slab.h>

#include "algorithms.h"
#include "cipher/known_answers.h"
#include "simd.h"

struct self_test {
    struct lea_trial trial;
    bool failed;
};

static void __init try_backend(const struct lea_backend *backend, void *job)
{
    struct self_test *test = job;
    const char *wrong = lea_find_wrong_kernel(&test->trial, backend);

    if (wrong != NULL) {
        pr_err("the self-test of %s failed on the %s back end\n", wrong, backend->name);
        test->failed = true;
    }
}

static int __init run_self_test(void)
{
    /* A size that is a power of two is also its alignment. */
    struct self_test *test = kzalloc(roundup_pow_of_two(sizeof *test), GFP_KERNEL);

    if (test == NULL)
        return -ENOMEM;
    try_backend(lea_portable, test);
    lea_with_simd(try_backend, test);

    const bool failed = test->failed;

    kfree(test);
    return failed ? -ELIBBAD : 0;
}

static int __init load(void)
{
    lea_choose_backends();
    return run_self_test() ?: lea_register_algorithms();
}

static void __exit unload(void)
{
    lea_unregister_algorithms();
}

module_init(load);
module_exit(unload);

MODULE_DESCRIPTION("The LEA block cipher (KS X 3246), with ECB, CBC, CTR and XTS");
MODULE_LICENSE("Dual BSD/GPL");
