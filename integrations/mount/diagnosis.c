#define _GNU_SOURCE
#include "diagnosis.h"

#include <blkid.h>
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "filesystem_size.h"
#include "medium.h"

/* "" if libblkid didn't find it. */
static const char *value_of(blkid_probe probe, const char *name)
{
    const char *value = NULL;

    return blkid_probe_lookup_value(probe, name, &value, NULL) == 0 ? value : "";
}

/* Whether mount's -t, which may be a list, lets it try a filesystem of the type `found`. */
static bool admits(const char *types, const char *found)
{
    const bool for_ext4s_driver = strcmp(found, "ext2") == 0 || strcmp(found, "ext3") == 0;

    if (types == NULL)
        return true;
    for (const char *each = types; *each != '\0'; each += strspn(each, ",")) {
        const size_t length = strcspn(each, ",");

        if ((length == strlen(found) && strncmp(each, found, length) == 0) ||
            (length == 4 && strncmp(each, "auto", length) == 0) ||
            (length == 4 && strncmp(each, "ext4", length) == 0 && for_ext4s_driver))
            return true;
        each += length;
    }
    return false;
}

static void explain_filesystem(const struct request *request, const struct device *device,
                               blkid_probe probe)
{
    const char *const image = request->image, *const type = value_of(probe, "TYPE");
    const uint64_t size = (uint64_t)blkid_probe_get_size(probe);
    const uint64_t needed = filesystem_size(device->fd, type);
    const unsigned long block_size = strtoul(value_of(probe, "BLOCK_SIZE"), NULL, 10);
    const unsigned sector_size = blkid_probe_get_sectorsize(probe);

    if (needed > size)
        warnx("%s is truncated: its %s filesystem needs %" PRIu64 " bytes more. Get a whole copy",
              image, type, needed - size);
    else if (!admits(request->type, type))
        warnx("%s holds %s, but -t asks for %s", image, type, request->type);
    else if (block_size != 0 && block_size < sector_size)
        warnx("%s holds %s with blocks of %lu bytes, smaller than the volume's sectors of %u: "
              "change those with `lea-cryptsetup reencrypt --sector-size`",
              image, type, block_size, sector_size);
    else if (request->options != NULL)
        warnx("%s holds %s, which didn't mount with `-o %s`: check those options. dmesg has the "
              "kernel's reason",
              image, type, request->options);
    else
        warnx("%s holds %s, which didn't mount. dmesg has the kernel's reason.%s Check it with "
              "`lea-mount --run IMAGE fsck -n`",
              image, type,
              request->read_only ? " With --read-only, a journal can't be replayed." : "");
}

/* A wrong key and a new volume both give noise. Only the ciphertext can tell them apart. */
static void explain_noise(const struct request *request, const struct device *device)
{
    if (is_blank_from(request->image, device->data_offset))
        warnx("nothing has been written to %s yet. Give it a filesystem with "
              "`lea-mount --run IMAGE mkfs.ext4`",
              request->image);
    else
        warnx("%s decrypts to no known filesystem, but may hold data. A header that is stale (from "
              "before a re-encryption or luksFormat) or another volume's still unlocks, and gives "
              "noise: find the right one. A damaged superblock looks the same, and so does a new "
              "volume on a used disk",
              request->image);
}

void explain_failed_mount(const struct request *request, const struct device *device)
{
    blkid_probe probe = blkid_new_probe();
    int result = -1;

    if (probe != NULL && blkid_probe_set_device(probe, device->fd, 0, 0) == 0) {
        blkid_probe_set_superblocks_flags(probe, BLKID_SUBLKS_TYPE | BLKID_SUBLKS_USAGE);
        blkid_probe_enable_partitions(probe, 1);
        result = blkid_do_safeprobe(probe);
    }
    if (result == -2)
        warnx("%s has the signatures of several filesystems: -t must name the right one",
              request->image);
    else if (result < 0)
        warnx("%s is not mounted, and its plaintext can't be read", request->image);
    else if (strcmp(value_of(probe, "USAGE"), "filesystem") == 0)
        explain_filesystem(request, device, probe);
    else if (*value_of(probe, "TYPE") != '\0')
        warnx("%s holds %s, which is not a filesystem", request->image, value_of(probe, "TYPE"));
    else if (*value_of(probe, "PTTYPE") != '\0')
        warnx("%s holds a partition table (%s), and lea-mount mounts only a filesystem that fills "
              "the volume. nbdkit's partition filter, above the lea filter, serves a partition",
              request->image, value_of(probe, "PTTYPE"));
    else
        explain_noise(request, device);
    blkid_free_probe(probe);
}
