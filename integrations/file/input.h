/* A file that lea-file reads: IN, or a key or passphrase file. Each function exits if it fails. */
#ifndef LEA_FILE_INPUT_H
#define LEA_FILE_INPUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

struct input {
    const char *name; /* for messages. NULL if there is no such file. */
    int fd;
    struct stat status;
    bool can_rewind;
    uint64_t size; /* from where reading began, or 0 if it is unknown */
};

/* NULL and "-" mean standard input. */
struct input open_input(const char *path);

/* Returns the number of bytes read, which is less than `size` only at the end of the input. */
size_t read_fully(const struct input *input, uint8_t *buffer, size_t size);

/* Goes back over the last `size` bytes that were read. */
void rewind_input(const struct input *input, uint64_t size);

/* Returns whether `other` is the same file, pipe or device, under any name. */
bool is_same_file(const struct input *input, const struct stat *other);

#endif
