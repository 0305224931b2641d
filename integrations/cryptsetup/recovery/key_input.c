#define _GNU_SOURCE /* explicit_bzero */
#include "recovery/key_input.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "program.h"
#include "recovery/files.h"
#include "report.h"
#include "scratch.h"

enum {
    LONGEST_KEY = 8 << 20, /* unless --keyfile-size says otherwise, cryptsetup refuses more */
};

static bool stdin_is_kept;

static uint64_t number_in(const struct command *command, const char *name)
{
    return option(command, name) != NULL ? strtoull(option(command, name), NULL, 10) : 0;
}

/* Reads as much as cryptsetup would, and no more: the writer may never close the pipe. */
static struct scratch keep(const struct command *command, int fd, bool is_line)
{
    const uint64_t start = number_in(command, "keyfile-offset");
    const uint64_t size = number_in(command, "keyfile-size");
    const uint64_t end = start + (size != 0 ? size : LONGEST_KEY + 1);
    const struct scratch kept = make_scratch("", 0);
    char bytes[4096];

    for (uint64_t done = 0; done < end;) {
        const uint64_t wanted = is_line ? 1 : end - done;
        const ssize_t count =
            read(fd, bytes, wanted < sizeof bytes ? (size_t)wanted : sizeof bytes);

        require(count >= 0 && write(kept.fd, bytes, (size_t)count) == count, "read", "the key");
        done += (uint64_t)count;
        if (count == 0 || (is_line && done > start && bytes[0] == '\n'))
            break;
    }
    explicit_bzero(bytes, sizeof bytes);
    return kept;
}

struct command with_key_kept(const struct command *command)
{
    const char *file = option(command, "key-file");
    struct stat status;

    if (file == NULL || strcmp(file, "-") == 0) {
        stdin_is_kept = !isatty(STDIN_FILENO);
        if (stdin_is_kept)
            require(dup2(keep(command, STDIN_FILENO, file == NULL).fd, STDIN_FILENO) >= 0, "keep",
                    "the key");
        return *command;
    }
    if (stat(file, &status) != 0 || S_ISREG(status.st_mode) || S_ISBLK(status.st_mode))
        return *command;

    const int fd = open_file(file, O_RDONLY);

    if (isatty(fd))
        fail(EXIT_REFUSED, "the key file %s is a terminal", file);

    const struct scratch kept = keep(command, fd, false);

    close(fd);
    /* cryptsetup refuses an empty pipe, but would take an empty file for an empty passphrase. */
    if (size_of_file(kept.path) == 0)
        fail(EXIT_REFUSED, "the key file %s gave nothing to read", file);
    return with_option(command, "key-file", allocated(strdup(kept.path)));
}

static const char **rewound(const struct command *command)
{
    require(!stdin_is_kept || lseek(STDIN_FILENO, 0, SEEK_SET) == 0, "read", "the key");
    return arguments_of(command);
}

int run_with_key(const struct command *command)
{
    return run(rewound(command), command->with_preload);
}

void become_with_key(const struct command *command)
{
    become(rewound(command), command->with_preload);
}
