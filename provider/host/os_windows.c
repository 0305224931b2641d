#include "host/os.h"

#include <string.h>
#include <windows.h>

static bool leads_pair(char byte)
{
    return IsDBCSLeadByte((BYTE)byte);
}

/* `openssl` gets its arguments from the line in the system's code page, not from the wide one. */
struct lea_command lea_os_command(void)
{
    struct lea_command_parser parser = {.identify = lea_os_identify_file};

    lea_command_parser_feed_windows(&parser, GetCommandLineA(), leads_pair);
    return lea_command_parser_finish(&parser);
}

static struct lea_file_id identify_handle(HANDLE handle)
{
    BY_HANDLE_FILE_INFORMATION file;

    if (GetFileType(handle) != FILE_TYPE_DISK || !GetFileInformationByHandle(handle, &file))
        return (struct lea_file_id){0};
    return (struct lea_file_id){file.dwVolumeSerialNumber,
                                (uint64_t)file.nFileIndexHigh << 32 | file.nFileIndexLow};
}

/* Only descriptors 0 and 1 matter: `openssl` has no "-pass fd:" here. */
struct lea_file_id lea_os_identify_file(const char *path, int descriptor)
{
    const DWORD shared = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    const char pipes[] = "\\\\.\\pipe\\";
    struct lea_file_id id = {0};

    if (path == NULL)
        return identify_handle(GetStdHandle(descriptor ? STD_OUTPUT_HANDLE : STD_INPUT_HANDLE));
    if (_strnicmp(path, pipes, strlen(pipes)) == 0) /* opening one would use up its connection */
        return id;

    HANDLE handle = CreateFileA(path, 0, shared, NULL, OPEN_EXISTING, 0, NULL);

    if (handle != INVALID_HANDLE_VALUE) {
        id = identify_handle(handle);
        CloseHandle(handle);
    }
    return id;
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
