#include "host/os.h"

#include <windows.h>

static bool leads_pair(char byte)
{
    return IsDBCSLeadByte((BYTE)byte);
}

/* `openssl` gets its arguments from the line in the system's code page, not from the wide one. */
struct lea_command lea_os_command(void)
{
    struct lea_command_parser parser = {0};

    lea_command_parser_feed_windows(&parser, GetCommandLineA(), leads_pair);
    return lea_command_parser_finish(&parser);
}

lea_function lea_os_find_function(lea_function neighbour, const char *name)
{
    const DWORD by_address =
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    HMODULE library = NULL;

    if (!GetModuleHandleExA(by_address, (const char *)(uintptr_t)neighbour, &library))
        return NULL;
    return (lea_function)GetProcAddress(library, name);
}

static SRWLOCK lock = SRWLOCK_INIT;

void lea_os_stay_loaded(void)
{
    HMODULE module = NULL;

    (void)GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                             (const char *)&lock, &module);
}

void lea_os_lock(void)
{
    AcquireSRWLockExclusive(&lock);
}

void lea_os_unlock(void)
{
    ReleaseSRWLockExclusive(&lock);
}
