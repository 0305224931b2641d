#define _GNU_SOURCE
#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "new_file.h"
#include "report.h"

/* What is written to these is not what is read from them. */
static bool may_be_both_ends(const struct input *input)
{
    struct stat null;

    return S_ISSOCK(input->status.st_mode) || isatty(input->fd) ||
           (stat("/dev/null", &null) == 0 && is_same_file(input, &null));
}

/* A file that is replaced whole may be the input. One that is written in place may not. */
static void protect_inputs(const struct output_request *request, const char *name,
                           const struct stat *status, bool is_replaced)
{
    for (size_t i = 0; i < sizeof request->secret_files / sizeof(void *); i++) {
        const struct input *file = request->secret_files[i];

        if (is_same_file(file, status) && !may_be_both_ends(file))
            fail("%s is the key or passphrase file, so it can't be the output", name);
    }
    if (!is_replaced && is_same_file(request->input, status) && !may_be_both_ends(request->input))
        fail("%s is also the input, which writing it would destroy", name);
}

static void require_force(const struct output_request *request)
{
    if (!request->force)
        fail("%s exists: %s", request->path,
             request->can_force ? "add --force to overwrite it" : "choose another name");
}

static struct output direct_output(const struct output_request *request, const char *name, int fd)
{
    require(fd >= 0, "open", name);
    if (request->is_ciphertext && isatty(fd))
        fail("ciphertext isn't written to a terminal: give -o FILE, or redirect the output");
    return (struct output){.name = name, .fd = fd};
}

static struct output standard_output(const struct output_request *request)
{
    static const char name[] = "standard output";
    struct stat status;

    require(fstat(STDOUT_FILENO, &status) == 0, "write", name);
    protect_inputs(request, name, &status, false);
    /* The shell has just created it for all to read. Some filesystems have no modes to change. */
    if (!request->is_ciphertext && S_ISREG(status.st_mode) && status.st_size == 0)
        (void)fchmod(STDOUT_FILENO, status.st_mode & S_IRWXU);
    return direct_output(request, name, STDOUT_FILENO);
}

/* Ciphertext gets the usual mode, or else the owner and mode of the file that it replaces. */
static void share_ciphertext(int fd, const struct stat *old)
{
    const mode_t mask = umask(0);

    umask(mask);
    if (old == NULL)
        (void)fchmod(fd, 0666 & ~mask);
    else if (fchown(fd, old->st_uid, old->st_gid) == 0)
        (void)fchmod(fd, old->st_mode & 0666);
}

/* A symbolic link stays, and the file that it leads to is replaced. */
static struct output file_output(const struct output_request *request, const struct stat *old)
{
    char *path = old != NULL ? realpath(request->path, NULL) : strdup(request->path);

    require(path != NULL, "open", request->path);

    const struct output output = {request->path, begin_new_file(path), path, request->force};

    if (request->is_ciphertext)
        share_ciphertext(output.fd, old);
    return output;
}

struct output open_output(const struct output_request *request)
{
    const char *path = request->path;
    struct stat status;

    if (path == NULL || strcmp(path, "-") == 0)
        return standard_output(request);
    if (stat(path, &status) != 0) {
        require(errno == ENOENT && *path != '\0' && path[strlen(path) - 1] != '/', "create", path);
        if (lstat(path, &status) == 0)
            fail("%s is a symbolic link that leads nowhere", path);
        return file_output(request, NULL);
    }
    protect_inputs(request, path, &status, S_ISREG(status.st_mode));
    if (S_ISREG(status.st_mode) || S_ISBLK(status.st_mode))
        require_force(request);
    if (S_ISREG(status.st_mode))
        return file_output(request, &status);

    /* On Linux, O_EXCL refuses a block device that is mounted. */
    const int exclusive = S_ISBLK(status.st_mode) ? O_EXCL : 0;

    return direct_output(request, path, open(path, O_WRONLY | O_NOCTTY | exclusive));
}

void write_output(const struct output *output, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t count = write(output->fd, (const uint8_t *)bytes + done, size - done);

        require(count > 0, "write", output->name);
        done += (size_t)count;
    }
}

void finish_output(struct output *output)
{
    struct stat status;

    if (output->new_path != NULL) {
        publish_new_file(output->fd, output->new_path, output->may_replace);
        free(output->new_path);
        return;
    }

    const bool is_disk = fstat(output->fd, &status) == 0 && S_ISBLK(status.st_mode);

    require((!is_disk || fsync(output->fd) == 0) && close(output->fd) == 0, "write", output->name);
}
