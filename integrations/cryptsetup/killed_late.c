/*
 * cryptsetup has two faults here. It takes a header that records the last step as done for one that
 * records no step, and converts the data a second time. And when it recovers the last step, it
 * wipes what that step reads (the old key, or the moved data) before it records the step as done.
 */
#include "killed_late.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <json.h>
#include <libcryptsetup.h>

#include "header_file.h"
#include "kernel.h"
#include "program.h"
#include "report.h"

static json_object *read_metadata(const char *path)
{
    struct crypt_device *device = lea_load_header(path);
    json_object *metadata = device != NULL ? lea_header_metadata(device) : NULL;

    crypt_free(device);
    if (metadata == NULL)
        fail(EXIT_REFUSED, "can't read the header of %s", path);
    return metadata;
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

/* All the data must be in its new form, which `data_segment` describes. */
static void close_conversion(const struct action *action, json_object *data_segment)
{
    const char *holder = header_holder(action);
    json_object *before = read_metadata(holder), *after = read_metadata(holder);
    json_object *moved = moved_plaintext(before);
    json_object_iter each;

    flush(action->device);
    wipe(action->device, lea_number(moved, "offset"), lea_number(moved, "size"));
    close_metadata(after, before, data_segment);
    replace_metadata(holder, after);
    json_object_object_foreachC (lea_member(before, "keyslots"), each) {
        json_object *area = lea_member(each.val, "area");

        if (is_spent(before, each.key))
            wipe(holder, lea_number(area, "offset"), lea_number(area, "size"));
    }
    json_object_put(after);
    json_object_put(before);
    warn("the conversion is now complete, so there is nothing to resume.");
}

/* The step only reads the moved data, so the header can go back to before it. */
static void undo_last_step(const struct action *action, json_object *metadata)
{
    json_object *source = NULL;

    if (json_object_deep_copy(moved_plaintext(metadata), &source, NULL) != 0)
        fail(EXIT_NO_MEMORY, "out of memory");
    json_object_object_del(source, "flags");
    unlist(lea_digest_of_segment(metadata, "0"), "segments", "0", true);
    json_object_object_add(lea_member(metadata, "segments"), "0", source);
    replace_metadata(header_holder(action), metadata);
}

/* cryptsetup mends the real data under a copy of the header, so that the old key outlives a kill.
 */
static void redo_last_step(const struct command *command, const struct action *action,
                           bool with_preload)
{
    const struct scratch copy = scratch_copy_of_header(header_holder(action));
    const struct command on_copy = with_option(command, "header", copy.path);
    const int status = run(arguments_of(&on_copy), with_preload);

    if (status != 0)
        exit(status);

    const struct lea_header result = lea_read_header(copy.path);

    if (result.version != 2 ||
        (result.conversion != LEA_NO_CONVERSION && result.conversion != LEA_CONVERTED))
        fail(EXIT_REFUSED, "cryptsetup didn't finish the conversion's last step");

    json_object *finished = read_metadata(copy.path);

    close_conversion(action, lea_segment(finished, "0"));
    json_object_put(finished);
    close(copy.fd);
}

void handle_late_kill(const struct command *command, const struct action *action,
                      const struct lea_header *header, bool with_preload)
{
    const bool is_converted = header->conversion == LEA_CONVERTED;
    const bool repairs = action_is(command, "repair"), converts = action_is(command, "reencrypt");
    const bool resumes = is_converted && converts && option(command, "resume-only");

    if (!is_converted && header->conversion != LEA_IN_LAST_STEP)
        return;
    if (!repairs && !converts && (is_converted || action->effect != EFFECT_ACTIVATES))
        return;
    if (action->device == NULL || kernel_holds(action->device))
        fail(EXIT_BUSY, "this volume's conversion was interrupted at its end, and the volume is in "
                        "use.\nClose it, and run `lea-cryptsetup repair DEVICE`.");
    if (!repairs && !resumes)
        fail(EXIT_REFUSED, "this volume's conversion was interrupted at its end.\n"
                           "Run `lea-cryptsetup repair` on it first. Nothing was changed.");

    json_object *metadata = read_metadata(header_holder(action));

    if (is_converted)
        close_conversion(action, lea_segment(metadata, "0"));
    else if (moved_plaintext(metadata) != NULL)
        undo_last_step(action, metadata);
    else
        redo_last_step(command, action, with_preload);
    json_object_put(metadata);
    if (resumes)
        exit(EXIT_SUCCESS);
}
