/*
 * The boot needs a volume if crypttab opens it and waits for it, or if it lies under the root,
 * /usr, or a mounted filesystem that fstab waits for.
 */
#define _GNU_SOURCE /* asprintf, getline */
#include "boot.h"

#include <glob.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "ciphers.h"
#include "program.h"
#include "report.h"
#include "volume_lock.h"

#define BOOT_CHECK "/usr/libexec/lea-boot-check"
#define OVERRIDE "LEA_ALLOW_MISSING_MODULE"
#define MAX_DEVICE_DEPTH 16

/* Whether `upper` is `lower`, or is built on it by the device mapper or RAID. */
static bool is_stacked_on(dev_t upper, dev_t lower)
{
    char pattern[64 + MAX_DEVICE_DEPTH * sizeof "/slaves/*"];
    int length = snprintf(pattern, 64, "/sys/dev/block/%u:%u", major(upper), minor(upper));
    char wanted[32];
    bool found = upper == lower;

    snprintf(wanted, sizeof wanted, "%u:%u\n", major(lower), minor(lower));
    for (int depth = 0; !found && depth < MAX_DEVICE_DEPTH; depth++) {
        glob_t matches;

        memcpy(pattern + length, "/slaves/*/dev", sizeof "/slaves/*/dev");
        length += (int)strlen("/slaves/*");
        if (glob(pattern, 0, NULL, &matches) != 0)
            break;
        for (size_t i = 0; !found && i < matches.gl_pathc; i++) {
            FILE *file = fopen(matches.gl_pathv[i], "re");
            char number[32];

            if (file == NULL)
                continue;
            found = fgets(number, sizeof number, file) != NULL && strcmp(number, wanted) == 0;
            fclose(file);
        }
        globfree(&matches);
    }
    return found;
}

/* Whether `path` is the file or device `volume`, or a device that is built on it. */
static bool rests_on(const char *path, const char *volume)
{
    struct stat upper, lower;

    if (stat(path, &upper) != 0 || stat(volume, &lower) != 0)
        return false;
    if (S_ISBLK(upper.st_mode) && S_ISBLK(lower.st_mode))
        return is_stacked_on(upper.st_rdev, lower.st_rdev);
    return upper.st_dev == lower.st_dev && upper.st_ino == lower.st_ino;
}

static bool is_optional(const struct mntent *entry)
{
    return hasmntopt(entry, "noauto") != NULL || hasmntopt(entry, "nofail") != NULL;
}

static bool boot_mounts(const char *folder)
{
    bool found = strcmp(folder, "/") == 0 || strcmp(folder, "/usr") == 0;
    FILE *fstab = setmntent("/etc/fstab", "re");
    struct mntent entry;
    char text[4096];

    if (fstab == NULL)
        return found;
    while (!found && getmntent_r(fstab, &entry, text, sizeof text) != NULL)
        found = !is_optional(&entry) && lea_is_same_file(entry.mnt_dir, folder);
    endmntent(fstab);
    return found;
}

static bool is_under_a_boot_mount(const char *volume)
{
    FILE *mounts = setmntent("/proc/self/mounts", "re");
    bool found = false;

    if (mounts == NULL)
        return false;
    for (const struct mntent *entry; !found && (entry = getmntent(mounts)) != NULL;)
        found = entry->mnt_fsname[0] == '/' && rests_on(entry->mnt_fsname, volume) &&
                boot_mounts(entry->mnt_dir);
    endmntent(mounts);
    return found;
}

/* Decodes in place the octal escapes of a crypttab field, such as \040 or \0040. */
static char *unescape(char *field)
{
    char *out = field;

    for (const char *in = field; *in != '\0'; out++) {
        const size_t available = *in == '\\' ? strspn(in + 1, "01234567") : 0;
        const size_t most = available != 0 && in[1] == '0' ? 4 : 3;
        unsigned value = available != 0 ? 0 : (unsigned char)*in;

        in++;
        for (size_t i = 0; i < available && i < most; i++)
            value = value * 8 + (unsigned)(*in++ - '0');
        *out = (char)value;
    }
    *out = '\0';
    return field;
}

/* Whether a crypttab source, which is a path or a tag such as UUID=..., rests on `volume`. */
static bool source_rests_on(const char *source, const char *volume)
{
    char *findfs = NULL, *path = NULL;
    bool has_path = false;

    if (source[0] == '/')
        return rests_on(source, volume);
    if (strncmp(source, "ID=", 3) == 0) {
        if (asprintf(&path, "/dev/disk/by-id/%s", source + 3) < 0)
            fail(EXIT_NO_MEMORY, "out of memory");
        has_path = true;
    } else if ((findfs = find_program("findfs")) != NULL) {
        has_path = run_captured((const char *const[]){findfs, source, NULL}, false, &path);
        path[strcspn(path, "\n")] = '\0';
    }

    const bool found = has_path && rests_on(path, volume);

    free(path);
    free(findfs);
    return found;
}

/* Whether a line of crypttab, which this overwrites, makes the boot wait for `volume`. */
static bool line_needs(char *line, const char *volume, const char *mapping)
{
    char none[] = "", *fields[4] = {none, none, none, none}, *rest = NULL;
    size_t count = 0;

    for (char *field = strtok_r(line, " \t", &rest); field != NULL && count < 4;
         field = strtok_r(NULL, " \t", &rest))
        fields[count++] = field;

    const struct mntent options = {.mnt_opts = fields[3]};
    const bool is_early =
        hasmntopt(&options, "initramfs") != NULL || hasmntopt(&options, "x-initrd.attach") != NULL;

    if (count < 2 || fields[0][0] == '#' || (is_optional(&options) && !is_early))
        return false;
    return (mapping != NULL && strcmp(unescape(fields[0]), mapping) == 0) ||
           source_rests_on(unescape(fields[1]), volume);
}

static bool is_in_crypttab(const char *volume, const char *mapping)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    FILE *crypttab = fopen("/etc/crypttab", "re");
    char *text = NULL;
    size_t capacity = 0;
    bool found = false;

    if (crypttab == NULL)
        return false;
    if (getdelim(&text, &capacity, '\0', crypttab) > 0) {
        char *rest = text + (strncmp(text, byte_order_mark, 3) == 0 ? 3 : 0);

        for (char *line; !found && (line = strsep(&rest, "\r\n")) != NULL;)
            found = line_needs(line, volume, mapping);
    }
    free(text);
    fclose(crypttab);
    return found;
}

static bool boot_needs(const char *volume, const char *mapping)
{
    return is_under_a_boot_mount(volume) || is_in_crypttab(volume, mapping);
}

/* While cryptsetup converts a LUKS1 volume, it spoils the last two bytes of the header's magic. */
static bool is_converting_luks1(const char *path)
{
    FILE *file = path != NULL ? fopen(path, "re") : NULL;
    char magic[6];

    if (file == NULL)
        return false;

    const bool is_marked = fread(magic, sizeof magic, 1, file) == 1 &&
                           memcmp(magic, "LUKS\xde\xad", sizeof magic) == 0;

    fclose(file);
    return is_marked;
}

static bool starts_conversion_to_lea(const struct command *command, const struct action *action,
                                     const struct lea_header *header)
{
    if (!lea_is_named_by(option(command, "cipher")) || header->lea_data ||
        header->conversion != LEA_NO_CONVERSION || option(command, "resume-only") ||
        option(command, "decrypt"))
        return false;
    return header->version != 0 ||
           (option(command, "encrypt") && !is_converting_luks1(action->device));
}

void check_next_boot(const struct command *command, const struct action *action,
                     const struct lea_header *header)
{
    const char *mapping = option(command, "active-name"), *override = getenv(OVERRIDE);
    char *mapped = NULL;

    if (!starts_conversion_to_lea(command, action, header))
        return;
    if (mapping != NULL && asprintf(&mapped, "/dev/mapper/%s", mapping) < 0)
        fail(EXIT_NO_MEMORY, "out of memory");

    const bool is_needed = (action->device != NULL && boot_needs(action->device, NULL)) ||
                           (mapped != NULL && boot_needs(mapped, mapping));

    free(mapped);
    if (!is_needed)
        return;
    if (access(BOOT_CHECK, X_OK) == 0) {
        const char *const argv[] = {BOOT_CHECK, "--assume-lea", "--with-repair", NULL};
        char *output = NULL;
        /* It is given no input, because ours may hold the passphrase. */
        const bool passed = run_captured(argv, false, &output);

        fputs(output, stderr);
        free(output);
        if (!passed)
            fail(EXIT_REFUSED, "the boot needs this volume, and might not open it in LEA.\n"
                               "Mend the faults above first. Nothing was changed.");
    } else if (override == NULL || strcmp(override, "1") != 0) {
        fail(EXIT_REFUSED,
             "the boot needs this volume, and there is no " BOOT_CHECK " to see that\n"
             "it would open in LEA. Install openssl-provider-lea-dkms: see kernel-module.md.\n"
             "If every kernel has LEA by other means, set " OVERRIDE "=1.\n"
             "Nothing was changed.");
    }
}
