/* The checker as an ordinary process. */
#define _DEFAULT_SOURCE

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "buffers.h"
#include "platform.h"
#include "report.h"

struct fenced platform_fenced_pages(size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t inside = (size + page - 1) / page * page;
    uint8_t *all = mmap(NULL, inside + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (all == MAP_FAILED || mprotect(all + page, inside, PROT_READ | PROT_WRITE) != 0)
        fail("no memory for fenced pages");
    return (struct fenced){all + page, all + page + inside};
}

void platform_write(char character)
{
    putchar(character);
}

void platform_exit(bool passed)
{
    fflush(stdout);
    _exit(passed ? 0 : 1);
}

/* It may print: these signals come from a kernel, never from the middle of stdio. */
static void on_exception(int number, siginfo_t *info, void *context)
{
    (void)context;
    if (number == SIGSEGV && (info->si_code == SEGV_ACCERR || info->si_code == SEGV_MAPERR))
        fail_access((uintptr_t)info->si_addr);
    fail("crashed with signal %zu", (size_t)number);
}

int main(int argc, char **argv)
{
    static char handler_stack[1 << 16];
    const stack_t stack = {.ss_sp = handler_stack, .ss_size = sizeof handler_stack};
    const struct sigaction action = {.sa_sigaction = on_exception,
                                     .sa_flags = SA_SIGINFO | SA_ONSTACK};

    if (sigaltstack(&stack, NULL) != 0 || sigaction(SIGSEGV, &action, NULL) != 0 ||
        sigaction(SIGBUS, &action, NULL) != 0 || sigaction(SIGILL, &action, NULL) != 0)
        fail("can't catch signals");
    if (argc > 2)
        fail("too many arguments");
    checker_main(argc == 2 ? argv[1] : "");
}
