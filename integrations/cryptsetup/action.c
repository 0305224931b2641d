#define _GNU_SOURCE /* asprintf */
#include "action.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kernel.h"
#include "report.h"

#define OPENING "open create luksOpen plainOpen loopaesOpen tcryptOpen bitlkOpen fvault2Open"
#define READING "isLuks luksDump luksHeaderBackup tcryptDump bitlkDump fvault2Dump"
#define ON_A_MAPPING "status resize refresh luksSuspend luksResume " CLOSING_ACTIONS

/* Resolves UUID=... as cryptsetup does. */
static const char *path_of(const char *device)
{
    static const char prefix[] = "UUID=";
    char *path = NULL;

    if (device == NULL || *device == '\0')
        return NULL;
    if (strncmp(device, prefix, strlen(prefix)) != 0)
        return device;

    const char *uuid = device + strlen(prefix);

    if (uuid[strspn(uuid, "0123456789abcdefABCDEF-")] != '\0')
        return device;
    if (asprintf(&path, "/dev/disk/by-uuid/%s", uuid) < 0)
        fail(EXIT_NO_MEMORY, "out of memory");
    for (char *at = path; *at != '\0'; at++)
        *at = (char)tolower((unsigned char)*at);
    return path;
}

static bool is_on_a_mapping(const struct command *command)
{
    return action_is(command, ON_A_MAPPING) ||
           (option(command, "refresh") && command->word_count == 2);
}

/* An action that this list doesn't know, from a later cryptsetup, is taken to write. */
static enum effect effect_of(const struct command *command)
{
    const char *name = word(command, 0);

    if (command->word_count == 0 || is_one_of(name, "benchmark") || option(command, "help") ||
        option(command, "usage") || option(command, "version") || option(command, "test-args"))
        return EFFECT_NONE;
    if (is_on_a_mapping(command) || is_one_of(name, READING))
        return EFFECT_READS;
    if (is_one_of(name, OPENING))
        return option(command, "test-passphrase") ? EFFECT_READS : EFFECT_ACTIVATES;
    if (is_one_of(name, "luksUUID"))
        return option(command, "uuid") ? EFFECT_WRITES : EFFECT_READS;
    if (is_one_of(name, "token") && is_one_of(word(command, 1), "export"))
        return EFFECT_READS;
    return EFFECT_WRITES;
}

const char *header_holder(const struct action *action)
{
    /* `reencrypt --decrypt` names a header file that it has yet to export from the device. */
    return action->header != NULL && access(action->header, F_OK) == 0 ? action->header
                                                                       : action->device;
}

bool asks_for_luks1(const struct command *command)
{
    const char *type = option(command, "type");

    return type != NULL && strcmp(type, "luks1") == 0;
}

bool converts_online(const struct command *command, const struct action *action)
{
    return !option(command, "init-only") &&
           (option(command, "active-name") || command->word_count > 2 ||
            kernel_holds(action->device));
}

bool exports_header(const struct command *command, const struct action *action)
{
    struct stat status;

    /* cryptsetup refuses to export over a link, even one that leads nowhere. */
    if (!option(command, "decrypt") || action->header == NULL ||
        lstat(action->header, &status) == 0)
        return false;

    const struct lea_header header = header_of(command, action);

    return header.version == 2 && header.conversion == LEA_NO_CONVERSION && header.data_offset != 0;
}

struct lea_header header_of(const struct command *command, const struct action *action)
{
    const char *mapping = option(command, "active-name");

    if (action_is(command, "luksFormat"))
        return lea_read_header(NULL);
    if (header_holder(action) != NULL)
        return lea_read_header(header_holder(action));
    return lea_read_header_of_mapping(mapping != NULL ? mapping : word(command, 1));
}

struct action action_of(const struct command *command)
{
    const size_t position = action_is(command, "create token") ? 2 : 1;

    return (struct action){
        .effect = effect_of(command),
        .device = is_on_a_mapping(command) ? NULL : path_of(word(command, position)),
        .header = path_of(option(command, "header")),
    };
}
