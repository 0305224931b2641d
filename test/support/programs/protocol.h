/*
 * The line protocol of the test programs, whose other end is support/protocol.py.
 *
 * A request is a line of words. A byte string is "x" and hex digits, or "-" for NULL. A reply is a
 * line too. A malformed request or a damaged buffer ends the program with a message on stderr.
 */
#ifndef LEA_TEST_PROTOCOL_H
#define LEA_TEST_PROTOCOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Lies between canaries, and lives until the next request. */
struct buffer {
    uint8_t *data;
    size_t size;
};

__attribute__((noreturn)) void die(const char *message);

/* Reads a request. False at the end of the input. */
bool begin_request(void);

bool more_words(void);
const char *read_word(void);
long long read_number(void);
struct buffer read_bytes(void);

/* Starts `misalignment` bytes past a multiple of 64, and is filled with the canary, 0xa5. */
struct buffer new_buffer(size_t size, size_t misalignment);

void write_bytes(struct buffer bytes);

/* Checks every canary, frees the request's buffers, and ends the reply. */
void end_request(void);

#ifdef __cplusplus
}
#endif

#endif
