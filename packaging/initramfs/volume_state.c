/*
 * lea-volume-state HEADER prints two words for the initramfs's scripts: how far a conversion has
 * come, and whether the data needs LEA. It needs no key, and never writes.
 *
 * With --modules-dir, it prints the folder from which this system's OpenSSL loads lea.so.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/crypto.h>

#include "header.h"

static const char *const stage_names[] = {
    [LEA_NO_CONVERSION] = "none",
    [LEA_CONVERTING] = "converting",
    [LEA_IN_LAST_STEP] = "last-step",
    [LEA_CONVERTED] = "converted",
};

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("Usage: lea-volume-state (HEADER | --modules-dir)\n", stderr);
        return EXIT_FAILURE;
    }
    if (strcmp(argv[1], "--modules-dir") == 0)
        return puts(OPENSSL_info(OPENSSL_INFO_MODULES_DIR)) < 0;

    const struct lea_header header = lea_read_header(argv[1]);

    return printf("%s %s\n", stage_names[header.conversion], header.lea_data ? "lea" : "other") < 0;
}
