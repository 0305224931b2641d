/*
 * lea-cryptsetup: locks the volume, checks the command, and then becomes the system's cryptsetup,
 * under the preload if LEA is involved. See docs/lea-cryptsetup.md.
 */
#define _GNU_SOURCE /* setenv */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "action.h"
#include "ciphers.h"
#include "command.h"
#include "header.h"
#include "key_size.h"
#include "keyslot_loss.h"
#include "preflight.h"
#include "preload.h"
#include "program.h"
#include "proof.h"
#include "recovery/hazards.h"
#include "recovery/late_repair.h"
#include "recovery/safe_start.h"
#include "report.h"
#include "volume_lock.h"

/* If stderr were closed, the volume would be opened in its place, and messages written over it. */
static void occupy_standard_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) != fd)
            exit(EXIT_REFUSED);
    }
}

/* cryptsetup inherits the lock, which therefore lasts exactly as long as it can write. */
static void lock(const char *path)
{
    const int fd = lea_lock_volume(path);

    if (fd >= 0 && fcntl(fd, F_SETFD, 0) == 0)
        return;
    /* cryptsetup creates a missing header, and has its own words for what it can't open. */
    if (errno != ENOENT && errno != EACCES && errno != ENOTBLK)
        fail(errno == EBUSY ? EXIT_BUSY : EXIT_WRONG_DEVICE, "%s: %s", path, lea_lock_error(errno));
}

static void lock_volume(const struct action *action)
{
    if (action->device != NULL)
        lock(action->device);
    if (action->header != NULL &&
        (action->device == NULL || !lea_is_same_file(action->device, action->header)))
        lock(action->header);
}

/* These never run a cipher, so they work even where the proof would fail. */
static bool needs_no_cipher(const struct command *command)
{
    const char *name = word(command, 0);

    if (is_one_of(name, "luksDump"))
        return !option(command, "dump-volume-key") && !option(command, "dump-master-key") &&
               !option(command, "unbound");
    return is_one_of(name, "isLuks luksUUID luksHeaderBackup status luksSuspend " CLOSING_ACTIONS);
}

static bool involves_lea(const struct command *command, const struct lea_header *header)
{
    /* A header too damaged to read could be LEA's. */
    const bool is_hidden = header->version == 0 && action_is(command, "repair");

    return header->lea_data || header->lea_keyslots != 0 || is_hidden ||
           lea_is_named_by(option(command, "cipher")) ||
           lea_is_named_by(option(command, "keyslot-cipher"));
}

static void get_ready_for_lea(const struct command *command, const struct action *action,
                              const struct lea_header *header)
{
    preflight(command, action, header);
    unsetenv(ALLOW_LEA_KEYSLOTS_VARIABLE);
    prove_lea(command->cryptsetup);
    if (allows_lea_keyslots(command) && setenv(ALLOW_LEA_KEYSLOTS_VARIABLE, "1", 1) != 0)
        fail(EXIT_NO_MEMORY, "out of memory");
}

static _Noreturn void carry_out(const struct command *given)
{
    const struct action action = action_of(given);

    if (action.effect == EFFECT_NONE || (action.effect == EFFECT_READS && needs_no_cipher(given)))
        become(arguments_of(given), false);
    if (action.effect != EFFECT_READS)
        lock_volume(&action);
    handle_killed_start(given, &action);

    const struct lea_header header = header_of(given, &action);
    struct command command = without_hazards(given, &action, &header);

    command.with_preload = involves_lea(&command, &header);
    if (command.with_preload)
        get_ready_for_lea(&command, &action, &header);
    handle_late_kill(&command, &action, &header);
    confirm_keyslot_loss(&command, &header);
    command = with_key_size_in_place(&command, &header);
    start_safely(&command, &action);
    become(arguments_of(&command), command.with_preload);
}

/* We can't tell what to lock, so cryptsetup may only say what is wrong with the line. */
static _Noreturn void reject(const char *cryptsetup, int argc, char **argv)
{
    const char **dry_run = allocated(calloc((size_t)argc + 2, sizeof *dry_run)), **next = dry_run;
    char *output = NULL;

    *next++ = cryptsetup;
    *next++ = "--test-args";
    for (int i = 1; i < argc; i++) {
        if (strncmp(argv[i], "--", 2) != 0 || !is_own_flag(argv[i] + 2))
            *next++ = argv[i];
    }
    if (!run_captured(dry_run, false, &output))
        become(dry_run, false);
    fail(EXIT_REFUSED, "can't tell how cryptsetup would read this command line, so it wasn't run.\n"
                       "Spell the options as `cryptsetup --usage` does.");
}

static void introduce(const struct command *command)
{
    if (option(command, "help"))
        puts("lea-cryptsetup runs cryptsetup with the ciphers lea-xts-plain64 and\n"
             "lea-cbc-essiv:sha256. It takes cryptsetup's arguments, below, and these:\n"
             "      --" ALLOW_LEA_KEYSLOTS_OPTION
             "    Let new LUKS2 keyslots use LEA, which stock\n"
             "                              cryptsetup can't open\n"
             "      --" DROP_KEYSLOTS_OPTION "   Let reencrypt -S drop the other keyslots\n"
             "      --" NEW_KEY_SIZE_OPTION "=BITS     For reencrypt, the same as --key-size\n");
    else if (option(command, "version"))
        puts("lea-cryptsetup " LEA_VERSION);
    else if (action_is(command, "benchmark") && lea_is_named_by(option(command, "cipher")))
        warn("cryptsetup measures only the kernel's ciphers. For the provider's, run\n"
             "`openssl speed -provider lea -provider default -evp LEA-256-XTS`.");
    fflush(stdout);
}

int main(int argc, char **argv)
{
    occupy_standard_streams();

    const struct command command = parse_command(find_cryptsetup(), argc, argv);

    if (command.malformed)
        reject(command.cryptsetup, argc, argv);
    introduce(&command);
    carry_out(&command);
}
