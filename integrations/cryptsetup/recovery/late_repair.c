/*
 * cryptsetup has three faults here. It takes a header that records the last step as done for one
 * that records no step, and converts the data a second time. When it recovers the last step, it
 * wipes what that step reads (the old key, or the moved data) before it records the step as done.
 * And if that step shifts the data, it reads from the wrong place.
 */
#include "recovery/late_repair.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <json.h>

#include "kernel.h"
#include "program.h"
#include "recovery/files.h"
#include "recovery/header_file.h"
#include "report.h"

/* What `open --test-passphrase` takes over from the command. */
#define KEY_OPTIONS                                                                                \
    "key-file keyfile-offset keyfile-size key-description volume-key-file token-id token-only "    \
    "token-type timeout tries batch-mode disable-locks disable-keyring debug"

#define NEVER_STOCK "Never use stock cryptsetup to repair or resume it: that can destroy the data."

struct repair {
    const struct command *command;
    const char *device;
    const char *holder;  /* of the header */
    json_object *before; /* its metadata, as the kill left it */
    bool is_unlocked;    /* cryptsetup has accepted the user's key */
};

static json_object *copy_of(json_object *object)
{
    json_object *copy = NULL;

    if (json_object_deep_copy(object, &copy, NULL) != 0)
        fail(EXIT_NO_MEMORY, "out of memory");
    return copy;
}

static json_object *flagged(json_object *metadata, const char *flag)
{
    return lea_segment(metadata, lea_segment_flagged(metadata, flag));
}

/* Removes the items that start with `text` or, if `whole`, that equal it. */
static void unlist(json_object *object, const char *array_name, const char *text, bool whole)
{
    json_object *array = lea_member(object, array_name);

    for (size_t i = array != NULL ? json_object_array_length(array) : 0; i-- > 0;) {
        const char *item = json_object_get_string(json_object_array_get_idx(array, i));

        if (strncmp(item, text, strlen(text) + whole) == 0)
            json_object_array_del_idx(array, i, 1);
    }
}

static bool is_empty(json_object *object, const char *array_name)
{
    return json_object_array_length(lea_member(object, array_name)) == 0;
}

/* The conversion's own keyslot, and those of the key that it has replaced. */
static bool is_spent(json_object *metadata, const char *keyslot)
{
    json_object *old = lea_digest_of_segment(metadata, lea_segment_flagged(metadata, LEA_OLD_FORM));
    json_object *new = lea_digest_of_segment(metadata, lea_segment_flagged(metadata, LEA_NEW_FORM));
    json_object *type = lea_member(lea_member(lea_member(metadata, "keyslots"), keyslot), "type");

    return strcmp(json_object_get_string(type), "reencrypt") == 0 ||
           (old != new &&lea_lists(old, "keyslots", keyslot));
}

static void drop_keyslot(json_object *metadata, const char *keyslot)
{
    json_object_iter each;

    json_object_object_del(lea_member(metadata, "keyslots"), keyslot);
    json_object_object_foreachC (lea_member(metadata, "tokens"), each)
        unlist(each.val, "keyslots", keyslot, true);
    json_object_object_foreachC (lea_member(metadata, "digests"), each)
        unlist(each.val, "keyslots", keyslot, true);
}

/* Makes `after`, a copy of `before`, what cryptsetup leaves when it is not interrupted. */
static void close_metadata(json_object *after, json_object *before, json_object *data_segment)
{
    json_object *segments = allocated(json_object_new_object());
    json_object *config = lea_member(after, "config");
    json_object_iter each;

    json_object_object_add(segments, "0", json_object_get(data_segment));
    json_object_object_add(after, "segments", segments);
    json_object_object_foreachC (lea_member(before, "keyslots"), each) {
        if (is_spent(before, each.key))
            drop_keyslot(after, each.key);
    }
    json_object_object_foreachC (lea_member(before, "digests"), each) {
        json_object *digest = lea_member(lea_member(after, "digests"), each.key);

        unlist(digest, "segments", "", false);
        if (lea_lists(each.val, "segments", lea_segment_flagged(before, LEA_NEW_FORM)))
            json_object_array_add(lea_member(digest, "segments"), json_object_new_string("0"));
        else if (is_empty(digest, "keyslots"))
            json_object_object_del(lea_member(after, "digests"), each.key);
    }
    unlist(lea_member(config, "requirements"), "mandatory", "online-reencrypt", false);
    if (is_empty(lea_member(config, "requirements"), "mandatory"))
        json_object_object_del(config, "requirements");
}

/* An encryption makes room for the header by moving the first data, still plain, to the end. */
static json_object *moved_plaintext(json_object *metadata)
{
    json_object *moved = flagged(metadata, LEA_MOVED_DATA);

    return lea_member(moved, "encryption") == NULL ? moved : NULL;
}

/* Runs cryptsetup with the user's key. Some releases fail in silence if that is wrong. */
static void run_or_exit(const struct command *command)
{
    const int status = run(arguments_of(command), command->with_preload);

    if (status != 0) {
        warn("the repair needs the volume's passphrase or key. The header was not changed.");
        exit(status);
    }
}

/* Exits unless the user's key opens the header with the metadata `after`, tried on a copy. */
static void rehearse(const struct repair *repair, json_object *after)
{
    const struct scratch copy = scratch_copy_of_header(repair->holder);

    write_metadata(copy.path, repair->device, after);
    if (lea_read_header(copy.path).version != 2)
        fail(EXIT_REFUSED, "libcryptsetup rejects the repaired header, so %s keeps its own",
             repair->holder);

    const char *words[] = {"open", repair->device};
    struct command test = with_only_options(repair->command, KEY_OPTIONS);
    const bool has_key = lea_digest_of_segment(after, "0") != NULL ||
                         lea_digest_of_segment(after, lea_segment_flagged(after, LEA_NEW_FORM));

    test = with_option(&test, "header", copy.path);
    test = with_flag(&test, "test-passphrase");
    test.words = words;
    test.word_count = 2;

    if (has_key && !repair->is_unlocked) /* a finished decryption has no key */
        run_or_exit(&test);
    close(copy.fd);
}

/* The last check before the first write. The lock lasts until we exit. */
static void begin_writing(const struct repair *repair, json_object *after)
{
    rehearse(repair, after);
    if (!option(repair->command, "disable-locks"))
        (void)lock_metadata(repair->holder);

    json_object *current = read_metadata(repair->holder);

    if (!json_object_equal(current, repair->before))
        fail(EXIT_BUSY, "another program is changing the header of %s. Nothing was changed.",
             repair->holder);
    json_object_put(current);
    save_header(repair->holder);
}

/* All the data must be in its new form, which `data_segment` describes. */
static void close_conversion(const struct repair *repair, json_object *data_segment)
{
    json_object *before = repair->before, *after = copy_of(before);
    json_object *moved = moved_plaintext(before);
    json_object_iter each;

    close_metadata(after, before, data_segment);
    begin_writing(repair, after);
    flush(repair->device);
    wipe(repair->device, lea_number(moved, "offset"), lea_number(moved, "size"));
    write_metadata(repair->holder, repair->device, after);
    json_object_object_foreachC (lea_member(before, "keyslots"), each) {
        json_object *area = lea_member(each.val, "area");

        if (is_spent(before, each.key))
            wipe(repair->holder, lea_number(area, "offset"), lea_number(area, "size"));
    }
    json_object_put(after);
    warn("the conversion is now complete, so there is nothing to resume.");
}

/*
 * Returns segment 0 as it was before the last step, if that step writes elsewhere than it reads,
 * and otherwise NULL. It does so from moved plaintext, and when the data shifts towards the end.
 */
static json_object *intact_source(json_object *metadata)
{
    json_object *old = flagged(metadata, LEA_OLD_FORM), *source = NULL;

    if (moved_plaintext(metadata) != NULL) {
        source = copy_of(moved_plaintext(metadata));
    } else if (lea_number(old, "offset") < lea_number(flagged(metadata, LEA_NEW_FORM), "offset")) {
        source = copy_of(old);
        if (lea_is_data_segment(lea_segment(metadata, "1")))
            json_object_object_add(source, "size",
                                   copy_of(lea_member(lea_segment(metadata, "0"), "size")));
    }
    if (source != NULL)
        json_object_object_del(source, "flags");
    return source;
}

static void undo_last_step(const struct repair *repair, json_object *source)
{
    json_object *after = copy_of(repair->before);
    json_object *old = lea_digest_of_segment(after, lea_segment_flagged(after, LEA_OLD_FORM));
    json_object_iter each;

    json_object_object_foreachC (lea_member(after, "digests"), each)
        unlist(each.val, "segments", "0", true);
    if (old != NULL)
        json_object_array_add(lea_member(old, "segments"), json_object_new_string("0"));
    json_object_object_add(lea_member(after, "segments"), "0", source);
    begin_writing(repair, after);
    write_metadata(repair->holder, repair->device, after);
    json_object_put(after);
    warn("the header is mended. Finish the conversion with `reencrypt --resume-only`.");
}

/* cryptsetup mends the data under a copy of the header, so that the old key outlives a kill. */
static void redo_last_step(struct repair *repair)
{
    const struct scratch copy = scratch_copy_of_header(repair->holder);
    const struct command on_copy = with_option(repair->command, "header", copy.path);

    run_or_exit(&on_copy);
    repair->is_unlocked = true;

    const struct lea_header result = lea_read_header(copy.path);

    if (result.version != 2 ||
        (result.conversion != LEA_NO_CONVERSION && result.conversion != LEA_CONVERTED))
        fail(EXIT_REFUSED, "cryptsetup didn't finish the conversion's last step");

    json_object *finished = read_metadata(copy.path);

    close_conversion(repair, lea_segment(finished, "0"));
    json_object_put(finished);
    close(copy.fd);
}

/* Any other requirement may give the metadata a meaning that this file doesn't know. */
static bool has_known_requirements(json_object *metadata)
{
    json_object *requirements = lea_member(lea_member(metadata, "config"), "requirements");

    return json_object_array_length(lea_member(requirements, "mandatory")) == 1 &&
           (lea_lists(requirements, "mandatory", "online-reencrypt-v2") ||
            lea_lists(requirements, "mandatory", "online-reencrypt-v3"));
}

void handle_late_kill(const struct command *command, const struct action *action,
                      const struct lea_header *header)
{
    const bool is_converted = header->conversion == LEA_CONVERTED;
    const bool repairs = action_is(command, "repair"), converts = action_is(command, "reencrypt");
    const bool resumes = is_converted && converts && option(command, "resume-only");

    if (!is_converted && header->conversion != LEA_IN_LAST_STEP)
        return;
    if (!repairs && !converts && (is_converted || action->effect != EFFECT_ACTIVATES))
        return;
    if (action->device == NULL || kernel_holds(action->device))
        fail(EXIT_BUSY,
             "this volume's conversion was interrupted at its end, and the volume is in use.\n"
             "If the initramfs unlocks it, as it does the root, reboot: that finishes the header.\n"
             "Otherwise close it, and run `lea-cryptsetup repair DEVICE`.\n" NEVER_STOCK);
    if (!repairs && !resumes)
        fail(EXIT_REFUSED,
             "this volume's conversion was interrupted at its end.\n"
             "Run `lea-cryptsetup repair` on it first. Nothing was changed.\n" NEVER_STOCK);

    const char *holder = header_holder(action);
    struct repair repair = {command, action->device, holder, read_metadata(holder), false};
    json_object *source = is_converted ? NULL : intact_source(repair.before);

    if (!has_known_requirements(repair.before))
        fail(EXIT_REFUSED, "this volume's header has a requirement that lea-cryptsetup doesn't "
                           "know.\nNothing was changed.");
    if (is_converted)
        close_conversion(&repair, lea_segment(repair.before, "0"));
    else if (source != NULL)
        undo_last_step(&repair, source);
    else
        redo_last_step(&repair);
    exit(EXIT_SUCCESS);
}
