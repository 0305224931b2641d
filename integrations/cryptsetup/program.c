#define _GNU_SOURCE /* asprintf, pipe2 */
#include "program.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "child.h"
#include "installed_files.h"
#include "report.h"
#include "volume_lock.h"

static char *search(const char *folders, const char *name)
{
    char *list = allocated(strdup(folders)), *rest = list, *path = NULL;

    for (const char *folder; path == NULL && (folder = strsep(&rest, ":")) != NULL;) {
        if (asprintf(&path, "%s/%s", *folder != '\0' ? folder : ".", name) < 0)
            fail(EXIT_NO_MEMORY, "out of memory");
        /* A link named cryptsetup may lead back to this program. */
        if (access(path, X_OK) != 0 || lea_is_same_file(path, "/proc/self/exe")) {
            free(path);
            path = NULL;
        }
    }
    free(list);
    return path;
}

char *find_program(const char *name)
{
    const char *folders = getenv("PATH");
    char *path = folders != NULL ? search(folders, name) : NULL;

    return path != NULL ? path : search("/usr/local/sbin:/usr/sbin:/sbin", name);
}

char *find_cryptsetup(void)
{
    char *path = find_program("cryptsetup");

    if (path == NULL)
        fail(EXIT_CANNOT_RUN, "cryptsetup is not installed, or not on PATH");
    return path;
}

void become(const char *const argv[], bool with_preload)
{
    if (with_preload && !lea_add_preload())
        fail(EXIT_CANNOT_RUN, "can't use " LEA_PRELOAD_FILE ": %s", strerror(errno));
    execv(argv[0], (char *const *)argv);
    fail(EXIT_CANNOT_RUN, "can't run %s: %s", argv[0], strerror(errno));
}

static char *read_text_and_close(int fd)
{
    FILE *stream = allocated(fdopen(fd, "r"));
    char *text = NULL;
    size_t capacity = 0;

    if (getdelim(&text, &capacity, '\0', stream) < 0) {
        free(text);
        text = allocated(strdup(""));
    }
    fclose(stream);
    return text;
}

bool run_captured(const char *const argv[], bool with_preload, char **output)
{
    /* Our caller may have left SIGCHLD ignored, which would discard the status. */
    const sighandler_t inherited = signal(SIGCHLD, SIG_DFL);
    int ends[2];
    const pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;

    if (child < 0)
        fail(EXIT_CANNOT_RUN, "can't run %s: %s", argv[0], strerror(errno));
    if (child == 0) {
        if (dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) < 0 ||
            dup2(ends[1], STDOUT_FILENO) < 0 || dup2(ends[1], STDERR_FILENO) < 0)
            _exit(EXIT_CANNOT_RUN);
        become(argv, with_preload);
    }
    close(ends[1]);
    *output = read_text_and_close(ends[0]);

    const bool succeeded = lea_wait_for_child(child) == 0;

    signal(SIGCHLD, inherited);
    return succeeded;
}

int run(const char *const argv[], bool with_preload)
{
    const sighandler_t inherited = signal(SIGCHLD, SIG_DFL);
    const pid_t child = fork();

    if (child == 0)
        become(argv, with_preload);

    /* The keyboard's signals reach the child too, and our caller may have to tidy up after it. */
    const sighandler_t on_interrupt = signal(SIGINT, SIG_IGN), on_quit = signal(SIGQUIT, SIG_IGN);

    if (child < 0)
        fail(EXIT_CANNOT_RUN, "can't run %s: %s", argv[0], strerror(errno));

    const int status = lea_wait_for_child(child);

    signal(SIGCHLD, inherited);
    signal(SIGINT, on_interrupt);
    signal(SIGQUIT, on_quit);
    return status;
}
