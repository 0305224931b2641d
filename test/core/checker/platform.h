/* What the checker needs from the place where it runs: an operating system, or a bare machine. */
#ifndef CHECKER_PLATFORM_H
#define CHECKER_PLATFORM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whole pages, with one that can't be read or written directly before them and directly after. */
struct fenced {
    uint8_t *begin;
    uint8_t *end;
};

/* At least `size` bytes, kept until the program ends. */
struct fenced platform_fenced_pages(size_t size);

void platform_write(char character);
_Noreturn void platform_exit(bool passed);

/*
 * The program, which the platform starts with its one argument or "". By then the platform sends
 * the processor's exceptions, on a stack of their own, to fail_access() or fail().
 */
_Noreturn void checker_main(const char *argument);

#endif
