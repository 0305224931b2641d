/* The checker on Bochs's bare machine, which has AVX-512 whatever the host has. */
#include "buffers.h"
#include "platform.h"
#include "report.h"

#define PAGE ((size_t)4096)
#define PAGE_FAULT 14
#define CONSOLE_PORT 0xe9
#define SHUTDOWN_PORT 0x8900

/* Shared with boot.asm and image.ld. */
extern volatile uint64_t page_table[512];
extern const uint8_t exception_entries[32][16];
extern const char bochs_argument[];
_Noreturn void bare_main(void);
_Noreturn void on_exception(size_t number, uintptr_t address);

static void write_port(uint16_t port, char value)
{
    __asm__ volatile("outb %0, %1" : : "a"(value), "Nd"(port));
}

static void unmap(const uint8_t *page)
{
    page_table[(uintptr_t)page / PAGE] = 0;
    __asm__ volatile("invlpg (%0)" : : "r"(page) : "memory");
}

struct fenced platform_fenced_pages(size_t size)
{
    static _Alignas(PAGE) uint8_t arena[64 * PAGE];
    static size_t used;
    size_t inside = (size + PAGE - 1) / PAGE * PAGE;
    uint8_t *all = arena + used;

    used += inside + 2 * PAGE;
    if (used > sizeof arena)
        fail("no memory for fenced pages");
    unmap(all);
    unmap(all + PAGE + inside);
    return (struct fenced){all + PAGE, all + PAGE + inside};
}

void platform_write(char character)
{
    write_port(CONSOLE_PORT, character);
}

/* Bochs has no way to pass a status on: the last line printed is the verdict. */
void platform_exit(bool passed)
{
    (void)passed;
    for (;;)
        for (const char *word = "Shutdown"; *word != '\0'; word++)
            write_port(SHUTDOWN_PORT, *word);
}

void on_exception(size_t number, uintptr_t address)
{
    if (number == PAGE_FAULT)
        fail_access(address);
    fail("crashed with exception %zu", number);
}

void bare_main(void)
{
    static uint64_t gates[32][2];
    const struct __attribute__((packed)) {
        uint16_t limit;
        void *base;
    } table = {sizeof gates - 1, gates};

    for (size_t i = 0; i < 32; i++) {
        uint64_t entry = (uintptr_t)exception_entries[i];

        /* An interrupt gate into the code segment, on interrupt stack 1. */
        gates[i][0] = (entry >> 16) << 48 | 0x8e0100080000 | (entry & 0xffff);
    }
    __asm__ volatile("lidt %0" : : "m"(table) : "memory");
    print("\nBOOTED\n");
    checker_main(bochs_argument);
}
