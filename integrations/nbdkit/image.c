#define _DEFAULT_SOURCE
#include "image.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <nbdkit-filter.h>

#include "volume_lock.h"

/* Sets errno if it fails. */
static bool hold_and_measure(struct lea_image *image)
{
    struct stat status;

    image->lock = lea_lock_volume_to_serve(image->path);
    if (image->lock < 0)
        return false;
    image->file = open(image->path, O_RDONLY | O_CLOEXEC);
    if (image->file < 0 || fstat(image->file, &status) != 0)
        return false;
    if (S_ISBLK(status.st_mode)) {
        image->claim = open(image->path, O_RDONLY | O_EXCL | O_CLOEXEC);
        if (image->claim < 0)
            return false;
    }

    const off_t size = lseek(image->file, 0, SEEK_END);

    image->size = (uint64_t)size;
    return size >= 0 && pread(image->file, image->start, sizeof image->start, 0) >= 0;
}

bool lea_image_open(struct lea_image *image, const char *path)
{
    *image = (struct lea_image){.path = realpath(path, NULL), .lock = -1, .file = -1, .claim = -1};
    if (image->path != NULL && hold_and_measure(image))
        return true;
    image->busy = errno == EBUSY;
    nbdkit_error("%s: %s", path, lea_lock_error(errno));
    return false;
}

void lea_image_close(struct lea_image *image)
{
    if (image->path == NULL)
        return;
    if (image->claim >= 0)
        close(image->claim);
    if (image->file >= 0)
        close(image->file);
    if (image->lock >= 0)
        close(image->lock);
    free(image->path);
    image->path = NULL;
}

bool lea_image_is_in_place(const struct lea_image *image)
{
    struct stat locked, named;

    return fstat(image->file, &locked) == 0 && stat(image->path, &named) == 0 &&
           locked.st_dev == named.st_dev && locked.st_ino == named.st_ino;
}
