/* The checker as a Windows process. */
#define NOUSER /* which has an INPUT of its own */
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "buffers.h"
#include "platform.h"
#include "report.h"

#define PAGE ((size_t)4096)

struct fenced platform_fenced_pages(size_t size)
{
    size_t inside = (size + PAGE - 1) / PAGE * PAGE;
    uint8_t *all = VirtualAlloc(NULL, inside + 2 * PAGE, MEM_RESERVE, PAGE_NOACCESS);

    if (all == NULL || VirtualAlloc(all + PAGE, inside, MEM_COMMIT, PAGE_READWRITE) == NULL)
        fail("no memory for fenced pages");
    return (struct fenced){all + PAGE, all + PAGE + inside};
}

/* Not through stdio, which would add carriage returns and needs more stack than a kernel has. */
void platform_write(char character)
{
    DWORD written = 0;

    WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), &character, 1, &written, NULL);
}

void platform_exit(bool passed)
{
    for (;;)
        TerminateProcess(GetCurrentProcess(), passed ? 0 : 1);
}

/* A misaligned operand is reported as an access to the last address. */
static LONG WINAPI on_exception(EXCEPTION_POINTERS *exception)
{
    const EXCEPTION_RECORD *record = exception->ExceptionRecord;

    if (record->ExceptionCode == EXCEPTION_ACCESS_VIOLATION &&
        record->ExceptionInformation[1] != UINTPTR_MAX)
        fail_access(record->ExceptionInformation[1]);
    fail("crashed with exception 0x%zx", (size_t)record->ExceptionCode);
}

int main(int argc, char **argv)
{
    if (AddVectoredExceptionHandler(0, on_exception) == NULL)
        fail("can't catch exceptions");
    if (argc > 2)
        fail("too many arguments");
    checker_main(argc == 2 ? argv[1] : "");
}
