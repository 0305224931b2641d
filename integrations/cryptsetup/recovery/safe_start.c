#define _GNU_SOURCE /* F_ADD_SEALS */
#include "recovery/safe_start.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "header.h"
#include "kernel.h"
#include "recovery/export_record.h"
#include "recovery/files.h"
#include "recovery/header_file.h"
#include "recovery/key_input.h"
#include "report.h"
#include "volume_lock.h"

enum {
    NEW_FILE_SIZE = 4096, /* as cryptsetup creates a header's file */
    LARGEST_HEADER = (2 * 4 + 128) << 20,
};

static bool has_detached_header(const struct action *action)
{
    return action->header != NULL && action->device != NULL &&
           !lea_is_same_file(action->header, action->device);
}

/* Runs the command only as far as recording the conversion, in the header at `path`. */
static int initialise(const struct command *command, const char *path)
{
    const struct command at_path = with_option(command, "header", path);
    const struct command init_only = with_flag(&at_path, "init-only");

    if (!option(command, "batch-mode") && isatty(STDIN_FILENO))
        warn("cryptsetup will call the header %s. It then becomes %s.", path,
             option(command, "header"));
    return run_with_key(&init_only);
}

/* The header now has all that the options removed here have chosen. */
static _Noreturn void resume(const struct command *command)
{
    if (option(command, "init-only"))
        exit(EXIT_SUCCESS);

    struct command rest = without_options(command, "resilience resilience-hash verify-passphrase");

    /* For a decryption, these may be what unlocks the volume. */
    if (option(command, "encrypt"))
        rest = without_options(&rest, "volume-key-file master-key-file");
    /* An encryption's second operand is a mapping, which the first run has activated. */
    if (option(command, "encrypt") && command->word_count > 2) {
        rest = without_options(&rest, "force-offline-reencrypt");
        rest = with_option(&rest, "active-name", word(command, 2));
        rest.word_count = 2;
    } else {
        rest = with_flag(&rest, "force-offline-reencrypt");
    }
    rest = with_flag(&rest, "resume-only");
    become_with_key(&rest);
}

/*
 * Returns a stand-in for a file or a device that is about to get a header, or for a missing file.
 */
static struct scratch scratch_copy_of_place(const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0)
        return make_scratch("", NEW_FILE_SIZE);

    const uint64_t size = size_of_file(path);
    /* A kill can leave the file empty, which cryptsetup would refuse. */
    const struct scratch copy = make_scratch("", size != 0 ? (off_t)size : NEW_FILE_SIZE);

    copy_part(copy.fd, path, 0, size < LARGEST_HEADER ? size : LARGEST_HEADER);
    require(!S_ISBLK(status.st_mode) || fcntl(copy.fd, F_ADD_SEALS, F_SEAL_GROW) == 0,
            "make a copy of", path);
    return copy;
}

/* Whether cryptsetup would give `path` a new LUKS2 header. Otherwise it resumes, or refuses. */
static bool would_format(const struct command *command, const char *path)
{
    struct stat status;

    if (asks_for_luks1(command))
        return false;
    if (stat(path, &status) != 0)
        return errno == ENOENT && lstat(path, &status) != 0;
    if ((!S_ISREG(status.st_mode) && !S_ISBLK(status.st_mode)) || kernel_holds(path))
        return false;

    uint64_t size = strlen("LUKS");
    uint8_t *magic = read_part(path, 0, &size);
    const bool has_magic = size == strlen("LUKS") && memcmp(magic, "LUKS", (size_t)size) == 0;

    free(magic);
    return !has_magic && lea_read_header(path).version == 0;
}

/*
 * cryptsetup first writes an ordinary header, which claims that the data is encrypted already, and
 * only then records the encryption. Here it does both in memory, so the file never has the first.
 */
static _Noreturn void start_encryption(const struct command *given, const char *path)
{
    const struct command command = with_key_kept(given);
    const struct scratch built = scratch_copy_of_place(path);
    const int status = initialise(&command, built.path);

    if (status != 0)
        exit(status);
    install_header(path, built.path);
    if (size_of_file(path) < size_of_file(built.path))
        require(truncate(path, (off_t)size_of_file(built.path)) == 0, "extend", path);
    close(built.fd);
    resume(&command);
}

/*
 * cryptsetup exports the header, erases it on the device, moves the first data over it, and only
 * then records the decryption in the exported file. Until that file replaces our record of the
 * export, the record tells `repair` to put the header back.
 */
static _Noreturn void start_decryption(const struct command *given, const struct action *action)
{
    const struct command command = with_key_kept(given);
    const char *exported = record_export(action->header, action->device);
    const int status = initialise(&command, exported);

    if (status != 0) {
        undo_export(action->header, action->device);
        exit(status);
    }
    flush(action->device);
    require(rename(exported, action->header) == 0, "replace", action->header);
    flush_folder_of(action->header);
    resume(&command);
}

void start_safely(const struct command *command, const struct action *action)
{
    if (!action_is(command, "reencrypt") || !has_detached_header(action) ||
        option(command, "resume-only") || option(command, "active-name") ||
        kernel_holds(action->device))
        return;
    if (option(command, "encrypt") && would_format(command, action->header))
        start_encryption(command, action->header);
    if (exports_header(command, action))
        start_decryption(command, action);
}

/*
 * `--encrypt` builds the header in a file in the working folder, and copies that to the device. The
 * first step changes the header's first sector, so while that is the file's, the file is current.
 */
static void finish_placing_header(const char *device)
{
    struct binary_header placed, built;
    char name[sizeof "LUKS2-temp-.new" + sizeof placed.uuid];

    if (!peek_at_header(device, &placed) || strchr(placed.uuid, '/') != NULL)
        return;
    snprintf(name, sizeof name, "LUKS2-temp-%s.new", placed.uuid);
    if (peek_at_header(name, &built) && memcmp(&built, &placed, sizeof built) == 0 &&
        lea_read_header(name).conversion == LEA_CONVERTING && !lea_is_same_file(name, device)) {
        install_header(device, name);
        unlink(name);
    }
}

void handle_killed_start(const struct command *command, const struct action *action)
{
    if (!action_is(command, "repair reencrypt") || action->device == NULL ||
        kernel_holds(action->device))
        return;
    if (!has_detached_header(action)) {
        finish_placing_header(action->device);
        return;
    }
    if (!undo_export(action->header, action->device))
        return;
    warn("a decryption was interrupted before it began. %s is as it was, with its own header.",
         action->device);
    if (option(command, "decrypt") && !option(command, "resume-only"))
        return;
    warn("it is still encrypted: run `reencrypt --decrypt` again.");
    exit(action_is(command, "repair") ? EXIT_SUCCESS : EXIT_REFUSED);
}
