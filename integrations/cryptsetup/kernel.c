#define _GNU_SOURCE /* asprintf, O_CLOEXEC */
#include "kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <linux/if_alg.h>

#include "program.h"
#include "report.h"

#define NO_LEA "this kernel has no LEA. "
#define NOT_INSTALLED                                                                              \
    NO_LEA "Install the module openssl-provider-lea-dkms and run\n"                                \
           "`modprobe lea`: see kernel-module.md in the manual.\n"

static bool lea_is_listed(void)
{
    FILE *list = fopen("/proc/crypto", "re");
    char line[256], name[64];
    bool found = false;

    if (list == NULL)
        return false;
    while (!found && fgets(line, sizeof line, list) != NULL)
        found = sscanf(line, "name : %63s", name) == 1 &&
                (strcmp(name, "lea") == 0 || strstr(name, "(lea)") != NULL);
    fclose(list);
    return found;
}

static bool lea_can_be_bound(void)
{
    const struct sockaddr_alg address = {
        .salg_family = AF_ALG, .salg_type = "skcipher", .salg_name = "ecb(lea)"};
    const int fd = socket(AF_ALG, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);

    if (fd < 0)
        return false;

    const bool bound = bind(fd, (const struct sockaddr *)&address, sizeof address) == 0;

    close(fd);
    return bound;
}

/* Returns the advice for what a failed `modprobe lea` printed. */
static const char *explain_modprobe(const char *output)
{
    char *text = NULL;

    if (strstr(output, "not found") != NULL)
        return NOT_INSTALLED;
    /* These are EKEYREJECTED and ENOKEY. modprobe doesn't translate its messages. */
    if (strstr(output, "Key was rejected") != NULL || strstr(output, "key not available") != NULL)
        return NO_LEA "It rejected the module's signature. Enrol DKMS's key with\n"
                      "`mokutil --import`, and reboot: see Secure Boot in kernel-module.md.\n";
    if (asprintf(&text, NO_LEA "`modprobe lea` failed, and `dmesg` may say why:\n%s", output) < 0)
        fail(EXIT_NO_MEMORY, "out of memory");
    return text;
}

const char *why_kernel_lacks_lea(void)
{
    if (lea_is_listed() || lea_can_be_bound())
        return NULL;

    char *modprobe = find_program("modprobe"), *output = NULL;
    const char *const argv[] = {modprobe, "lea", NULL};
    const char *reason = NOT_INSTALLED;

    if (modprobe != NULL)
        reason = run_captured(argv, false, &output) ? NULL : explain_modprobe(output);
    free(output);
    free(modprobe);
    return reason;
}

bool kernel_holds(const char *path)
{
    struct stat status;

    if (path == NULL || stat(path, &status) != 0 || !S_ISBLK(status.st_mode))
        return false;

    const int fd = open(path, O_RDONLY | O_EXCL | O_CLOEXEC);

    if (fd < 0)
        return errno == EBUSY;
    close(fd);
    return false;
}
