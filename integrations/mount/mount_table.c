#define _GNU_SOURCE
#include "mount_table.h"

#include <libmount.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Returns NULL on failure, which libmount's searches take for an empty table. */
static struct libmnt_table *read_table(void)
{
    return mnt_new_table_from_file("/proc/self/mountinfo");
}

static struct libmnt_fs *top_mount(struct libmnt_table *table, const char *folder)
{
    return mnt_table_find_target(table, folder, MNT_ITER_BACKWARD);
}

int top_mount_id(const char *folder)
{
    struct libmnt_table *const table = read_table();
    struct libmnt_fs *const top = top_mount(table, folder);
    const int id = top != NULL ? mnt_fs_get_id(top) : -1;

    mnt_unref_table(table);
    return id;
}

bool find_mounted_volume(const char *folder, struct loop *loop)
{
    struct libmnt_table *const table = read_table();
    const char *const source = mnt_fs_get_source(top_mount(table, folder));
    const bool is_loop =
        source != NULL && strncmp(source, LOOP_PREFIX, strlen(LOOP_PREFIX)) == 0 &&
        (size_t)snprintf(loop->path, sizeof loop->path, "%s", source) < sizeof loop->path;

    mnt_unref_table(table);
    return is_loop && keeper_of(loop) != 0;
}

bool is_mounted_on(const struct loop *loop, const char *folder)
{
    struct loop mounted;

    return find_mounted_volume(folder, &mounted) && strcmp(mounted.path, loop->path) == 0;
}

/* Returns the peer group that follows `tag`, such as "shared:", or 0. See mount_namespaces(7). */
static long peer_group(struct libmnt_fs *mount, const char *tag)
{
    const char *const fields = mnt_fs_get_optional_fields(mount);
    const char *const field = fields != NULL ? strstr(fields, tag) : NULL;

    return field != NULL ? strtol(field + strlen(tag), NULL, 10) : 0;
}

static long id_of(struct libmnt_fs *mount)
{
    return mnt_fs_get_id(mount);
}

static long group_of(struct libmnt_fs *mount)
{
    return peer_group(mount, "shared:");
}

/* Returns a mount whose `property` has this value, or NULL. */
static struct libmnt_fs *find_by(struct libmnt_table *table, long (*property)(struct libmnt_fs *),
                                 long value)
{
    struct libmnt_iter *const iterator = mnt_new_iter(MNT_ITER_FORWARD);
    struct libmnt_fs *each, *found = NULL;

    while (found == NULL && mnt_table_next_fs(table, iterator, &each) == 0)
        found = property(each) == value ? each : NULL;
    mnt_free_iter(iterator);
    return found;
}

/* Whether `mount` is in the peer group, or is its slave, directly or through other slaves. */
static bool receives_from(struct libmnt_table *table, struct libmnt_fs *mount, long group)
{
    while (mount != NULL && group_of(mount) != group) {
        const long visible_master = peer_group(mount, "propagate_from:");
        const long master = visible_master != 0 ? visible_master : peer_group(mount, "master:");

        mount = master != 0 ? find_by(table, group_of, master) : NULL;
    }
    return mount != NULL;
}

static const char *empty_if_root(const char *path)
{
    return strcmp(path, "/") == 0 ? "" : path;
}

/* Returns the path of the mount point within its parent's filesystem, to be freed, or NULL. */
static char *path_in_parent(struct libmnt_fs *mount, struct libmnt_fs *parent)
{
    const char *const target = mnt_fs_get_target(mount);
    const size_t skip = strnlen(target, strlen(empty_if_root(mnt_fs_get_target(parent))));
    char *path;

    if (asprintf(&path, "%s%s", empty_if_root(mnt_fs_get_root(parent)), target + skip) < 0)
        return NULL;
    return path;
}

/*
 * Whether unmounting `mount` also unmounts `other`. The kernel repeats an unmount on the same
 * directory in each mount that receives propagation from the parent.
 */
static bool unmount_reaches(struct libmnt_table *table, struct libmnt_fs *mount,
                            struct libmnt_fs *other)
{
    struct libmnt_fs *const parent = find_by(table, id_of, mnt_fs_get_parent_id(mount));
    struct libmnt_fs *const other_parent = find_by(table, id_of, mnt_fs_get_parent_id(other));

    if (parent == NULL || group_of(parent) == 0 ||
        !receives_from(table, other_parent, group_of(parent)))
        return false;

    char *const path = path_in_parent(mount, parent);
    char *const other_path = path_in_parent(other, other_parent);
    const bool same = path != NULL && other_path != NULL && strcmp(path, other_path) == 0;

    free(path);
    free(other_path);
    return same;
}

bool is_mounted_elsewhere(const struct loop *loop, const char *folder)
{
    struct libmnt_table *const table = read_table();
    struct libmnt_iter *const iterator = mnt_new_iter(MNT_ITER_FORWARD);
    struct libmnt_fs *const top = top_mount(table, folder), *each;
    bool found = false;

    while (top != NULL && !found && mnt_table_next_fs(table, iterator, &each) == 0)
        found = each != top && mnt_fs_streq_srcpath(each, loop->path) &&
                !unmount_reaches(table, top, each);
    mnt_free_iter(iterator);
    mnt_unref_table(table);
    return found;
}

void for_each_mount_point(const struct loop *loop, void (*visit)(const char *folder))
{
    struct libmnt_table *const table = read_table();
    struct libmnt_iter *const iterator = mnt_new_iter(MNT_ITER_BACKWARD);
    struct libmnt_fs *each;

    while (mnt_table_next_fs(table, iterator, &each) == 0) {
        /* It may have gone with an earlier one, or lie under another filesystem. */
        if (mnt_fs_streq_srcpath(each, loop->path) && is_mounted_on(loop, mnt_fs_get_target(each)))
            visit(mnt_fs_get_target(each));
    }
    mnt_free_iter(iterator);
    mnt_unref_table(table);
}
