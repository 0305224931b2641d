/* Where lea-file's result goes, and what it must never overwrite. Each function exits if it fails.
 */
#ifndef LEA_FILE_OUTPUT_H
#define LEA_FILE_OUTPUT_H

#include "input.h"

struct output_request {
    const char *path; /* NULL or "-" for standard output */
    bool force;
    bool can_force;     /* the command has that option */
    bool is_ciphertext; /* otherwise it is a secret: a key or plaintext */
    const struct input *input;
    const struct input *secret_files[2];
};

struct output {
    const char *name; /* for messages */
    int fd;
    char
        *new_path; /* of the file that finish_output publishes. NULL if writes are final at once. */
    bool may_replace;
};

/* Refuses an output that would harm a file. Nothing is changed until the first write. */
struct output open_output(const struct output_request *request);

void write_output(const struct output *output, const void *bytes, size_t size);

/* Syncs the output, and gives a new file its name. */
void finish_output(struct output *output);

#endif
