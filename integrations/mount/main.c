/* lea-mount: mounts an LEA-encrypted LUKS volume on a kernel without LEA. See docs/lea-mount.md. */
#define _GNU_SOURCE
#include <err.h>
#include <getopt.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "mount.h"

static const char usage[] =
    "Usage: lea-mount [OPTION...] IMAGE DIR\n"
    "       lea-mount -u DIR\n"
    "       lea-mount [OPTION...] --run IMAGE COMMAND [ARGUMENT...]\n"
    "Mount or unmount a LUKS volume that is encrypted with LEA, on any kernel.\n"
    "\n"
    "  -d, --key-file FILE  take all of FILE as the passphrase (- is standard input)\n"
    "      --header FILE    the volume's detached header\n"
    "  -r, --read-only      write nothing to the volume\n"
    "  -t, --type TYPE      the filesystem's type, for mount(8)\n"
    "  -o, --options LIST   mount options, for mount(8)\n"
    "  -u, --unmount        unmount DIR, flush the volume and close it\n"
    "      --run            don't mount, but run COMMAND, such as mkfs.ext4 or fsck,\n"
    "                       with the plaintext device as its last argument\n"
    "  -h, --help           show this help\n"
    "  -V, --version        show the version\n";

enum {
    OPERAND = 1,
    HEADER = UCHAR_MAX + 1,
    RUN,
};

static const struct option long_options[] = {
    {"key-file", required_argument, NULL, 'd'},
    {"header", required_argument, NULL, HEADER},
    {"read-only", no_argument, NULL, 'r'},
    {"readonly", no_argument, NULL, 'r'}, /* cryptsetup's spelling */
    {"type", required_argument, NULL, 't'},
    {"options", required_argument, NULL, 'o'},
    {"unmount", no_argument, NULL, 'u'},
    {"run", no_argument, NULL, RUN},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},
    {0},
};

static _Noreturn void misused(const char *problem)
{
    if (problem != NULL)
        warnx("%s", problem);
    fputs("Try 'lea-mount --help'.\n", stderr);
    exit(FAILED);
}

/* As for mount(8), the lists of a repeated -o add up. */
static const char *add_options(const char *earlier, const char *more)
{
    char *both;

    if (earlier == NULL)
        return more;
    if (asprintf(&both, "%s,%s", earlier, more) < 0)
        err(FAILED, "--options");
    return both;
}

/* Exits on misuse. A request without an image is one to unmount. */
static struct request parse(int argc, char **argv)
{
    struct request request = {0};
    const char *operands[3] = {0};
    bool unmount = false, run = false;
    int count = 0, option;

    /* Options may follow operands, but those after --run's IMAGE are the command's. */
    while (count < (run ? 1 : 3) &&
           (option = getopt_long(argc, argv, "-d:rt:o:uhV", long_options, NULL)) != -1) {
        switch (option) {
        case OPERAND:
            operands[count++] = optarg;
            break;
        case 'd':
            request.key_file = optarg;
            break;
        case HEADER:
            request.header = optarg;
            break;
        case 'r':
            request.read_only = true;
            break;
        case 't':
            request.type = optarg;
            break;
        case 'o':
            request.options = add_options(request.options, optarg);
            break;
        case 'u':
            unmount = true;
            break;
        case RUN:
            run = true;
            break;
        case 'h':
            fputs(usage, stdout);
            exit(DONE);
        case 'V':
            puts("lea-mount " LEA_VERSION);
            exit(DONE);
        default:
            misused(NULL);
        }
    }
    while (count < (run ? 1 : 3) && optind < argc) /* after "--" */
        operands[count++] = argv[optind++];

    const bool for_mount = request.type != NULL || request.options != NULL;

    if (unmount) {
        if (count != 1 || run || for_mount || request.key_file != NULL || request.header != NULL ||
            request.read_only)
            misused("-u takes a directory and nothing else");
        request.folder = operands[0];
    } else if (run) {
        if (count != 1 || optind == argc || argv[optind][0] == '-' || for_mount)
            misused("--run takes an image and then a command, and neither -t nor -o");
        request.image = operands[0];
        request.command = &argv[optind];
    } else {
        if (count != 2)
            misused("give an image and a directory");
        request.image = operands[0];
        request.folder = operands[1];
    }
    return request;
}

/* The servers work in another folder, and the mount table has canonical paths. */
static const char *canonical(const char *path, char buffer[PATH_MAX])
{
    if (path != NULL && realpath(path, buffer) == NULL)
        err(FAILED, "%s", path);
    return path != NULL ? buffer : NULL;
}

int main(int argc, char **argv)
{
    static char image[PATH_MAX], header[PATH_MAX], folder[PATH_MAX];
    struct request request = parse(argc, argv);
    struct stat status;

    if (geteuid() != 0)
        errx(FAILED, "only root can mount and unmount; nbdkit's lea filter serves any user");
    signal(SIGCHLD, SIG_DFL); /* ignoring it is inherited, and would lose exit statuses */
    request.image = canonical(request.image, image);
    request.header = canonical(request.header, header);
    request.folder = canonical(request.folder, folder);

    if (request.image == NULL)
        return (int)unmount_volume(request.folder);
    if (request.command != NULL)
        return run_on_volume(&request);
    if (stat(folder, &status) != 0 || !S_ISDIR(status.st_mode))
        errx(FAILED, "%s is not a directory", folder);
    return (int)mount_volume(&request);
}
