#include "buffers.h"

#include <string.h>

#include "cipher/kernels.h"
#include "platform.h"
#include "report.h"
#include "seeded.h"

#define MARGIN ((size_t)64) /* the widest vector; what strays further meets a fence */
#define SMALLEST_PAGE 4096
#define PAINT 0xa5

static struct region {
    const char *name;
    size_t alignment;
    struct fenced pages;
    uint8_t *bytes;
    size_t size;
    size_t margin_before;
    size_t margin_after;
} regions[BUFFER_COUNT] = {
    [KEY] = {.name = "key", .alignment = _Alignof(struct lea_key)},
    [INPUT] = {.name = "input", .alignment = 1},
    [OUTPUT] = {.name = "output", .alignment = 1},
    [STATE] = {.name = "state", .alignment = 1},
    [TABLE] = {.name = "table", .alignment = _Alignof(struct lea_lane)},
    [STACK] = {.name = "stack", .alignment = 16},
};

static size_t margin_within(ptrdiff_t room)
{
    return (size_t)room < MARGIN ? (size_t)room : MARGIN;
}

uint8_t *place_buffer(enum buffer buffer, size_t size, enum placement placement)
{
    struct region *region = &regions[buffer];

    if (size > BUFFER_CAPACITY)
        fail("the checker has no room for this %s", region->name);
    if (region->pages.begin == NULL)
        region->pages = platform_fenced_pages(BUFFER_CAPACITY + 2 * MARGIN);
    region->size = size;
    region->bytes = placement == BEFORE_FENCE ? region->pages.end - size : region->pages.begin;
    if (placement == MISALIGNED)
        region->bytes += region->alignment * (1 + seeded_below(MARGIN / region->alignment - 1));
    region->margin_before = margin_within(region->bytes - region->pages.begin);
    region->margin_after = margin_within(region->pages.end - (region->bytes + size));
    return repaint_buffer(buffer);
}

uint8_t *repaint_buffer(enum buffer buffer)
{
    const struct region *region = &regions[buffer];

    memset(region->bytes - region->margin_before, PAINT,
           region->margin_before + region->size + region->margin_after);
    return region->bytes;
}

static bool is_painted(const uint8_t *bytes, size_t size)
{
    return size == 0 || (bytes[0] == PAINT && memcmp(bytes, bytes + 1, size - 1) == 0);
}

void check_margins(enum buffer buffer)
{
    const struct region *region = &regions[buffer];

    if (!is_painted(region->bytes - region->margin_before, region->margin_before))
        fail("wrote before the %s", region->name);
    if (!is_painted(region->bytes + region->size, region->margin_after))
        fail("wrote past the %s", region->name);
}

void check_contents(enum buffer buffer, const void *expected, const char *complaint)
{
    const struct region *region = &regions[buffer];
    size_t at = 0;

    if (memcmp(region->bytes, expected, region->size) == 0)
        return;
    while (region->bytes[at] == ((const uint8_t *)expected)[at])
        at++;
    fail("%s %s, at byte %zu of %zu", complaint, region->name, at, region->size);
}

void fail_access(uintptr_t address)
{
    for (const struct region *region = regions; region < regions + BUFFER_COUNT; region++) {
        if (region->pages.begin == NULL)
            continue;
        if (address - (uintptr_t)region->pages.end < SMALLEST_PAGE)
            fail("touched the page after the %s", region->name);
        if ((uintptr_t)region->pages.begin - 1 - address < SMALLEST_PAGE)
            fail("touched the page before the %s", region->name);
    }
    fail("touched address 0x%zx", (size_t)address);
}
