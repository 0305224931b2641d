/* Moving a file's data through the ciphers, in fixed memory. Each function exits if it fails. */
#ifndef LEA_FILE_TRANSFER_H
#define LEA_FILE_TRANSFER_H

#include "format.h"
#include "input.h"
#include "output.h"

struct transfer {
    const struct input *input;
    struct header header;        /* the input's, if that is encrypted */
    struct chunk_cipher *opener; /* NULL if the input is plaintext */
    struct chunk_cipher *sealer; /* NULL if the output is plaintext */
    const struct output *output; /* NULL to only check the input */
};

/* Unless there is no fault, exits with a message that names its cause. */
void require_no_fault(const struct transfer *transfer, enum fault fault);

/* Reads the input's header, and checks what can be checked without the secret. */
void read_header(struct transfer *transfer);

/*
 * Moves all the data, and writes only what has been verified. Returns the number of bytes that it
 * read. `activity` names the work in the progress line.
 */
uint64_t move_data(const struct transfer *transfer, const char *activity);

#endif
