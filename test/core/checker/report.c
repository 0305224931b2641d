#include "report.h"

#include <stdarg.h>

#include "platform.h"

static void (*describe_context)(void);

static void write_text(const char *text)
{
    while (*text != '\0')
        platform_write(*text++);
}

static void write_number(size_t number, size_t base)
{
    char digits[3 * sizeof number + 1] = {0};
    char *first = &digits[sizeof digits - 1];

    do {
        *--first = "0123456789abcdef"[number % base];
        number /= base;
    } while (number != 0);
    write_text(first);
}

static void write_formatted(const char *format, va_list values)
{
    for (; *format != '\0'; format++) {
        if (*format != '%')
            platform_write(*format);
        else if (*++format == 's')
            write_text(va_arg(values, const char *));
        else
            write_number(va_arg(values, size_t), *++format == 'x' ? 16 : 10);
    }
}

void print(const char *format, ...)
{
    va_list values;

    va_start(values, format);
    write_formatted(format, values);
    va_end(values);
}

void set_failure_context(void (*describe)(void))
{
    describe_context = describe;
}

void fail(const char *format, ...)
{
    va_list values;

    write_text("FAILED");
    if (describe_context != NULL)
        describe_context();
    write_text(": ");
    va_start(values, format);
    write_formatted(format, values);
    va_end(values);
    write_text("\n");
    platform_exit(false);
}

void pass(void)
{
    write_text("PASSED\n");
    platform_exit(true);
}
