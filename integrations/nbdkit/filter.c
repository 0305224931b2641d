/* nbdkit-lea-filter: serves the plaintext of an LEA LUKS volume. This file is nbdkit's side. */
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include <nbdkit-filter.h>

#include "plaintext.h"
#include "volume.h"

static const char *image_path, *header_path;
static struct lea_secret_source secret;
static struct lea_volume volume; /* constant while it is served */
static bool allow_network, exit_codes;
static bool serving;

/* For exit-codes=true. They are cryptsetup's numbers. */
enum {
    EXIT_WRONG_PASSPHRASE = 2,
    EXIT_BUSY = 5,
};

static int set_flag(bool *flag, const char *value)
{
    const int parsed = nbdkit_parse_bool(value);

    *flag = parsed > 0;
    return parsed < 0 ? -1 : 0;
}

static int set_once(const char **setting, const char *key, const char *value)
{
    if (*setting != NULL) {
        nbdkit_error("the lea filter takes only one %s=", key);
        return -1;
    }
    *setting = nbdkit_strdup_intern(value);
    return *setting != NULL ? 0 : -1;
}

/* A parameter gets here only if no filter above has taken it. */
static bool moves_the_data(const char *key)
{
    return strcmp(key, "offset") == 0 || strcmp(key, "range") == 0 ||
           strcmp(key, "partition") == 0 || strcmp(key, "tar-entry") == 0;
}

static int config(nbdkit_next_config *next, nbdkit_backend *backend, const char *key,
                  const char *value)
{
    if (strcmp(key, "passphrase") == 0)
        return set_once(&secret.passphrase, key, value);
    if (strcmp(key, "key-file") == 0)
        return set_once(&secret.key_file, key, value);
    if (strcmp(key, "header") == 0)
        return set_once(&header_path, key, value);
    if (strcmp(key, "allow-network") == 0)
        return set_flag(&allow_network, value);
    if (strcmp(key, "exit-codes") == 0)
        return set_flag(&exit_codes, value);
    if (moves_the_data(key)) {
        nbdkit_error("%s= is not supported below the lea filter, which needs the whole file: "
                     "for a volume within a file, serve a loop device (losetup -P or --offset)",
                     key);
        return -1;
    }
    /* nbdkit supplies this key for a bare file name too. */
    if (strcmp(key, "file") == 0 && set_once(&image_path, key, value) != 0)
        return -1;
    return next(backend, key, value);
}

static void unload(void)
{
    lea_volume_close(&volume);
}

/* When nbdkit forks, for a daemon or for --run, the parent exits without unloading its filters. */
static void wipe_in_parent(void)
{
    if (!serving)
        unload();
}

/* The volume opens here, before any fork, so that a failure is nbdkit's exit status. */
static int config_complete(nbdkit_next_config_complete *next, nbdkit_backend *backend)
{
    if (image_path == NULL) {
        nbdkit_error("the lea filter needs the file plugin, with one image or block device");
        return -1;
    }
    if ((secret.passphrase == NULL) == (secret.key_file == NULL)) {
        nbdkit_error("the lea filter needs either passphrase= or key-file=");
        return -1;
    }
    if (next(backend) != 0)
        return -1;
    secret.quiet_if_wrong = exit_codes;
    if (lea_volume_open(&volume, image_path, header_path, &secret) && atexit(wipe_in_parent) == 0)
        return 0;
    unload();
    if (exit_codes && volume.wrong_passphrase)
        exit(EXIT_WRONG_PASSPHRASE);
    if (exit_codes && (volume.image.busy || volume.detached_header.busy))
        exit(EXIT_BUSY);
    return -1;
}

static int after_fork(nbdkit_backend *backend)
{
    (void)backend;
    serving = true;
    return 0;
}

/*
 * Refuses a client that is not on a Unix socket, before the handshake. A filter can't see where
 * nbdkit listens, so each connection is checked, which also covers -s and socket activation. A pipe
 * is refused too, since its other end is unknown. So is TLS, which by default admits any client.
 */
static int preconnect(nbdkit_next_preconnect *next, nbdkit_backend *backend, int readonly)
{
    struct sockaddr_storage peer;
    socklen_t size = sizeof peer;

    if (allow_network ||
        (nbdkit_peer_name((struct sockaddr *)&peer, &size) == 0 && peer.ss_family == AF_UNIX))
        return next(backend, readonly);
    nbdkit_error("refused a client that is not on a Unix socket: start nbdkit with -U SOCKET, or "
                 "give allow-network=true to serve the plaintext to anyone who can connect");
    return -1;
}

/* The header came from the file itself, and the data will come from `next`: they must agree. */
static int prepare(nbdkit_next *next, void *handle, int readonly)
{
    const struct lea_image *image = &volume.image;
    const int64_t size = next->get_size(next);
    uint8_t start[sizeof image->start];
    int error = 0;

    (void)handle, (void)readonly;
    if (size < 0)
        return -1;

    bool same = (uint64_t)size == image->size && lea_image_is_in_place(image);

    if (same && !lea_volume_is_detached(&volume)) {
        if (next->pread(next, start, sizeof start, 0, 0, &error) != 0)
            return -1;
        same = memcmp(start, image->start, sizeof start) == 0;
    }
    if (!same)
        nbdkit_error("%s: not the volume that was unlocked: its file, size or header has changed "
                     "since nbdkit started, or a filter below lea alters it",
                     image->path);
    return same ? 0 : -1;
}

static int64_t get_size(nbdkit_next *next, void *handle)
{
    (void)next, (void)handle;
    return (int64_t)volume.data_size;
}

static int block_size(nbdkit_next *next, void *handle, uint32_t *minimum, uint32_t *preferred,
                      uint32_t *maximum)
{
    (void)next, (void)handle;
    *minimum = 1;
    *preferred = (uint32_t)volume.format.sector_size;
    *maximum = UINT32_MAX;
    return 0;
}

/*
 * nbdkit passes down whatever a filter leaves unhandled, without the data's offset, so a trim or a
 * zero would land on the header. Every request with an offset is therefore handled or turned off.
 */
static int not_offered(nbdkit_next *next, void *handle)
{
    _Static_assert(NBDKIT_CACHE_NONE == 0, "can_cache shares this answer");
    (void)next, (void)handle;
    return 0;
}

static int can_zero(nbdkit_next *next, void *handle)
{
    (void)next, (void)handle;
    return NBDKIT_ZERO_NATIVE;
}

static int reply(int error, int *err)
{
    if (error == 0)
        return 0;
    *err = error;
    return -1;
}

static int read_text(nbdkit_next *next, void *handle, void *text, uint32_t size, uint64_t offset,
                     uint32_t flags, int *err)
{
    (void)handle, (void)flags;
    return reply(lea_read_plaintext(&volume, next, text, size, offset), err);
}

static int write_text(nbdkit_next *next, void *handle, const void *text, uint32_t size,
                      uint64_t offset, uint32_t flags, int *err)
{
    (void)handle;
    return reply(lea_write_plaintext(&volume, next, text, size, offset, flags & NBDKIT_FLAG_FUA),
                 err);
}

static int write_zeros(nbdkit_next *next, void *handle, uint32_t size, uint64_t offset,
                       uint32_t flags, int *err)
{
    return write_text(next, handle, NULL, size, offset, flags, err);
}

/* Flush, FUA, multi-conn, read-only and the parallel thread model are the plugin's. */
static struct nbdkit_filter filter = {
    .name = "lea",
    .longname = "nbdkit LEA LUKS filter " LEA_VERSION,
    .config_help = "passphrase=SECRET|+FILE|-|-FD  The passphrase: itself, or where to read it.\n"
                   "key-file=FILE                  Or a whole file, as cryptsetup's --key-file.\n"
                   "header=FILE                    A detached LUKS header.\n"
                   "allow-network=true             Also serve clients not on a Unix socket.\n"
                   "exit-codes=true                Exit 2 for a wrong passphrase, 5 if in use.",
    .unload = unload,
    .config = config,
    .config_complete = config_complete,
    .after_fork = after_fork,
    .preconnect = preconnect,
    .prepare = prepare,
    .get_size = get_size,
    .block_size = block_size,
    .can_trim = not_offered,
    .can_extents = not_offered,
    .can_cache = not_offered,
    .can_fast_zero = not_offered,
    .can_zero = can_zero,
    .pread = read_text,
    .pwrite = write_text,
    .zero = write_zeros,
};

NBDKIT_DLL_PUBLIC struct nbdkit_filter *filter_init(void);
NBDKIT_REGISTER_FILTER(filter)
