#define _GNU_SOURCE
#include "filesystem_size.h"

#include <endian.h>
#include <string.h>
#include <unistd.h>

/* Offsets are from the device's start. */
enum {
    EXT_BLOCKS_LOW = 1024 + 0x4,
    EXT_LOG_BLOCK_KIB = 1024 + 0x18,
    EXT_INCOMPATIBLE_FEATURES = 1024 + 0x60,
    EXT_BLOCKS_HIGH = 1024 + 0x150,
    EXT_FEATURE_64BIT = 0x80,
    EXT_LARGEST_LOG_BLOCK_KIB = 6,

    XFS_BLOCK_SIZE = 0x4,
    XFS_DATA_BLOCKS = 0x8,

    BTRFS_DEVICE_BYTES = 65536 + 0xd1,
};

/* These two give 0 for a field that can't be read. */
static uint32_t read32(int device, off_t offset)
{
    uint32_t field;

    return pread(device, &field, sizeof field, offset) == sizeof field ? field : 0;
}

static uint64_t read64(int device, off_t offset)
{
    uint64_t field;

    return pread(device, &field, sizeof field, offset) == sizeof field ? field : 0;
}

static uint64_t ext_size(int device)
{
    const uint32_t log_block_kib = le32toh(read32(device, EXT_LOG_BLOCK_KIB));
    uint64_t blocks = le32toh(read32(device, EXT_BLOCKS_LOW));

    if (le32toh(read32(device, EXT_INCOMPATIBLE_FEATURES)) & EXT_FEATURE_64BIT)
        blocks |= (uint64_t)le32toh(read32(device, EXT_BLOCKS_HIGH)) << 32;
    return log_block_kib <= EXT_LARGEST_LOG_BLOCK_KIB ? blocks << (10 + log_block_kib) : 0;
}

uint64_t filesystem_size(int device, const char *type)
{
    if (strncmp(type, "ext", strlen("ext")) == 0)
        return ext_size(device);
    if (strcmp(type, "xfs") == 0)
        return be64toh(read64(device, XFS_DATA_BLOCKS)) * be32toh(read32(device, XFS_BLOCK_SIZE));
    if (strcmp(type, "btrfs") == 0)
        return le64toh(read64(device, BTRFS_DEVICE_BYTES));
    return 0;
}
