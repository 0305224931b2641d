/* What column.c, gcm.c and xts_sectors.c have in common, apart from the cipher. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include <openssl/err.h>

static inline bool fail(const char *message)
{
    fprintf(stderr, "%s\n", message);
    ERR_print_errors_fp(stderr);
    return false;
}

/* The file must hold exactly `size` bytes. */
static inline bool read_key(uint8_t *key, size_t size, const char *path)
{
    FILE *file = fopen(path, "rb");

    if (file == NULL)
        return fail("can't open the key file");
    setvbuf(file, NULL, _IONBF, 0); /* so that no copy of the key stays in a buffer */

    const bool exact = fread(key, 1, size, file) == size && fgetc(file) == EOF;

    fclose(file);
    if (!exact)
        fprintf(stderr, "the key file must hold %zu raw bytes\n", size);
    return exact;
}

static inline bool write_output(const uint8_t *data, size_t size)
{
    return (fwrite(data, 1, size, stdout) == size && fflush(stdout) == 0) ||
           fail("can't write the output");
}

#endif
