/* with_command_line PROGRAM: runs it with exactly the text of $COMMAND_LINE, and exits as it does.
 */
#include <windows.h>

#define CANNOT_RUN 125

int main(int argc, char **argv)
{
    static char line[32768];
    STARTUPINFOA startup = {.cb = sizeof startup};
    PROCESS_INFORMATION child;
    DWORD status = CANNOT_RUN;

    if (argc == 2 && GetEnvironmentVariableA("COMMAND_LINE", line, sizeof line) != 0 &&
        CreateProcessA(argv[1], line, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &child) &&
        WaitForSingleObject(child.hProcess, INFINITE) == WAIT_OBJECT_0)
        GetExitCodeProcess(child.hProcess, &status);
    return (int)status;
}
