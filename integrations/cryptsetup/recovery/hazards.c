#define _GNU_SOURCE /* asprintf */
#include "recovery/hazards.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <json.h>

#include "program.h"
#include "recovery/header_file.h"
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

/*
 * Whether a step was killed that rewrote data in place under the resilience `datashift`, which
 * saves nothing because it expects the data to move. cryptsetup would recover it from other data.
 */
static bool has_unprotected_step(const char *holder)
{
    json_object *metadata = read_metadata(holder);
    json_object *old = lea_segment(metadata, lea_segment_flagged(metadata, LEA_OLD_FORM));
    json_object *new = lea_segment(metadata, lea_segment_flagged(metadata, LEA_NEW_FORM));
    bool expects_a_shift = false;
    json_object_iter each;

    json_object_object_foreachC (lea_member(metadata, "keyslots"), each)
        expects_a_shift |= lea_member(lea_member(each.val, "area"), "shift_size") != NULL;

    const bool is_unprotected = expects_a_shift &&
                                lea_segment_flagged(metadata, "in-reencryption") != NULL &&
                                lea_segment_flagged(metadata, LEA_MOVED_DATA) == NULL &&
                                lea_number(old, "offset") == lea_number(new, "offset");

    json_object_put(metadata);
    return is_unprotected;
}

struct command without_hazards(const struct command *command, const struct action *action,
                               const struct lea_header *header)
{
    if (header->conversion != LEA_NO_CONVERSION && header_holder(action) != NULL &&
        (action_is(command, "repair") || action->effect == EFFECT_ACTIVATES) &&
        has_unprotected_step(header_holder(action)))
        fail(EXIT_REFUSED, "this encryption was killed in a step that it kept no record of, and "
                           "cryptsetup would\noverwrite that part with other data. Restore a "
                           "backup. Nothing was changed.");
    if (!action_is(command, "reencrypt"))
        return *command;
    if (option(command, "encrypt") && option(command, "reduce-device-size") &&
        action->header != NULL && header->version == 0 && !asks_for_luks1(command))
        fail(EXIT_REFUSED, "with --header, --reduce-device-size leaves an interrupted encryption "
                           "beyond repair.\nA detached header needs no room: leave that option "
                           "out. Nothing was changed.");
    if (converts_online(command, action) && corrupts_online(command->cryptsetup))
        fail(EXIT_REFUSED, "cryptsetup 2.7.0 to 2.7.4 can corrupt a volume that is re-encrypted "
                           "while it is active.\nUpgrade to 2.7.5 or later, or close the volume "
                           "first. Nothing was changed.");
    return exports_header(command, action) ? with_whole_first_zone(command, header->data_offset)
                                           : *command;
}
