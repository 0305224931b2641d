#define _GNU_SOURCE /* asprintf */
#include "recovery/hazards.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "program.h"
#include "report.h"

enum {
    LARGEST_DEFAULT_ZONE = 32 << 20,
};

/* cryptsetup 2.7.5's release notes describe the fault. */
static bool corrupts_online(const char *cryptsetup)
{
    const char *const argv[] = {cryptsetup, "--version", NULL};
    char *output = NULL;

    (void)run_captured(argv, false, &output);

    const char *series = strstr(output, " 2.7.");
    const bool corrupts = series != NULL && strtoul(series + strlen(" 2.7."), NULL, 10) < 5;

    free(output);
    return corrupts;
}

/* Returns the bytes in a size such as 16M, or 0 if it has a unit that isn't a power of two. */
static uint64_t bytes_in(const char *size)
{
    char *unit = NULL;
    const uint64_t number = strtoull(size, &unit, 10);

    if (is_one_of(unit, "s S"))
        return number * LEA_LUKS_UNIT;
    if (is_one_of(unit, "k K KiB"))
        return number << 10;
    if (is_one_of(unit, "m M MiB"))
        return number << 20;
    return *unit == '\0' ? number : 0;
}

/*
 * A decryption first moves one hot zone of data over the header, and decrypts that last. cryptsetup
 * can't resume just before that step unless the zone is as long as the data's offset.
 */
static struct command with_whole_first_zone(const struct command *command, uint64_t data_offset)
{
    const char *given = option(command, "hotzone-size");
    char *size = NULL;

    if (given != NULL && bytes_in(given) != data_offset)
        fail(EXIT_REFUSED, "with this --hotzone-size, cryptsetup couldn't resume an interrupted "
                           "decryption.\nLeave the option out. Nothing was changed.");
    if (data_offset <= LARGEST_DEFAULT_ZONE)
        return *command;
    if (asprintf(&size, "%" PRIu64, data_offset) < 0)
        fail(EXIT_NO_MEMORY, "out of memory");
    return with_option(command, "hotzone-size", size);
}

struct command without_hazards(const struct command *command, const struct action *action,
                               const struct lea_header *header)
{
    if (!action_is(command, "reencrypt"))
        return *command;
    if (converts_online(command, action) && corrupts_online(command->cryptsetup))
        fail(EXIT_REFUSED, "cryptsetup 2.7.0 to 2.7.4 can corrupt a volume that is re-encrypted "
                           "while it is active.\nUpgrade to 2.7.5 or later, or close the volume "
                           "first. Nothing was changed.");
    return exports_header(command, action) ? with_whole_first_zone(command, header->data_offset)
                                           : *command;
}
