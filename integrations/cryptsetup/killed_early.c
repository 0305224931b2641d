#define _GNU_SOURCE /* asprintf */
#include "killed_early.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "header_file.h"
#include "kernel.h"
#include "report.h"
#include "volume_lock.h"

enum {
    SECTOR = LEA_LUKS_UNIT,
    MAGIC_SIZE = 6,
    LARGEST_HEADER = (2 * 4 + 128) << 20,
    FORMATTED_SEQUENCE = 3, /* with its first keyslot. A finished encryption has 6 or more. */
};

/* UUIDs of version 8 are for private use, and cryptsetup makes none. */
#define UUID_MARK "-81ea-"
#define UUID_MARK_OFFSET 13

static bool is_regular(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= LARGEST_HEADER;
}

struct likeness {
    bool same;        /* the file equals the start of the device */
    bool recoverable; /* where they differ, the device has nothing that would be lost */
};

/*
 * `--decrypt --header FILE` exports the header, zeroes the magic of both its copies on the device,
 * and copies the first data over it. Only then does FILE record the decryption. So until then, each
 * sector there is FILE's but for a magic, or a duplicate of data. Zeros alone prove nothing: a
 * volume that never had a header there may hold them too.
 */
static struct likeness compare(const char *exported, const char *path, uint64_t data_offset)
{
    static const uint8_t zeros[SECTOR];
    FILE *file = fopen(exported, "re"), *device = fopen(path, "re"), *data = fopen(path, "re");
    FILE *const streams[] = {file, device, data};
    const bool opened = file != NULL && device != NULL && data != NULL &&
                        fseeko(data, (off_t)data_offset, SEEK_SET) == 0;
    bool same = opened, explained = opened, proven = false;
    uint8_t wanted[SECTOR], found[SECTOR], original[SECTOR];

    for (size_t size; explained && (size = fread(wanted, 1, SECTOR, file)) > 0;) {
        const bool has_original = data_offset != 0 && fread(original, SECTOR, 1, data) == 1;

        if (fread(found, SECTOR, 1, device) != 1) {
            same = explained = false;
            break;
        }
        proven = proven || memcmp(found, zeros, SECTOR) != 0;
        if (memcmp(found, wanted, size) == 0)
            continue;
        same = false;
        memset(wanted, 0, MAGIC_SIZE);
        explained = memcmp(found, wanted, size) == 0 ||
                    (has_original && memcmp(found, original, SECTOR) == 0);
    }

    const bool complete = opened && !ferror(file);

    for (size_t i = 0; i < sizeof streams / sizeof(FILE *); i++) {
        if (streams[i] != NULL)
            fclose(streams[i]);
    }
    return (struct likeness){complete && same, complete && explained && proven};
}

static void undo_export(const struct command *command, const struct action *action)
{
    const struct lea_header exported = lea_read_header(action->header);

    if (!is_regular(action->header) || exported.conversion != LEA_NO_CONVERSION)
        return;

    struct likeness likeness = compare(action->header, action->device, exported.data_offset);

    if (exported.version == 2 && exported.data_offset != 0 && !likeness.same &&
        likeness.recoverable) {
        restore_header(action->device, action->header);
        likeness.same = true;
        warn("a decryption was interrupted before it began, and %s has its header back.\n"
             "It is still encrypted: run the command again.",
             action->device);
    }
    /* cryptsetup exports only to a new file. This one has nothing that the device lacks. */
    if (likeness.same && option(command, "decrypt") && !option(command, "resume-only") &&
        lea_read_header(action->device).version == 2 && unlink(action->header) != 0)
        fail(EXIT_REFUSED, "can't remove %s: %s", action->header, strerror(errno));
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
        restore_header(device, name);
        unlink(name);
    }
}

/*
 * `--encrypt --header FILE` first makes an ordinary header, which claims that the data is encrypted
 * already. Its UUID tells it from luksFormat's, and its sequence number from a finished one.
 */
static void undo_formatting(const struct command *command, const struct action *action)
{
    const char *chosen = option(command, "encrypt") ? option(command, "uuid") : NULL;
    struct binary_header header;

    if (!peek_at_header(action->header, &header))
        return;

    const struct lea_header valid = lea_read_header(action->header);

    /* The next write records the encryption. If it was torn, the valid copy is the one before. */
    if (valid.conversion != LEA_NO_CONVERSION ||
        sequence_of(&header) > FORMATTED_SEQUENCE + (valid.version == 2 ? 1U : 0U))
        return;
    if (memcmp(header.uuid + UUID_MARK_OFFSET, UUID_MARK, strlen(UUID_MARK)) != 0 &&
        (chosen == NULL || strcasecmp(chosen, header.uuid) != 0))
        return;
    discard_header(action->header);
    warn("an encryption was interrupted before it began, and its header is discarded.");
    if (!option(command, "encrypt") || option(command, "resume-only")) {
        warn("%s is NOT encrypted: run `reencrypt --encrypt` again.", action->device);
        exit(action_is(command, "repair") ? EXIT_SUCCESS : EXIT_REFUSED);
    }
}

void handle_early_kill(const struct command *command, const struct action *action)
{
    if (!action_is(command, "repair reencrypt") || action->device == NULL ||
        kernel_holds(action->device))
        return;
    if (action->header == NULL || lea_is_same_file(action->header, action->device)) {
        finish_placing_header(action->device);
    } else {
        undo_export(command, action);
        undo_formatting(command, action);
    }
}

struct command with_recognisable_header(const struct command *command,
                                        const struct lea_header *header)
{
    uint32_t bits[4];
    char *uuid = NULL;

    if (!action_is(command, "reencrypt") || !option(command, "encrypt") ||
        !option(command, "header") || option(command, "uuid") || header->version != 0)
        return *command;
    if (getentropy(bits, sizeof bits) != 0 ||
        asprintf(&uuid, "%08x-%04x" UUID_MARK "%04x-%04x%08x", bits[0], bits[1] & 0xffff,
                 0x8000 | bits[1] >> 18, bits[2] & 0xffff, bits[3]) < 0)
        fail(EXIT_REFUSED, "can't make a UUID: %s", strerror(errno));
    return with_option(command, "uuid", uuid);
}
