#include "protocol.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ALIGNMENT ((size_t)64)
#define MARGIN ((size_t)256)
#define CANARY 0xa5
#define MAX_BUFFERS 128

static char *line;
static size_t line_capacity;
static char *cursor;

static struct allocation {
    uint8_t *base;
    struct buffer buffer;
} allocations[MAX_BUFFERS];
static size_t allocation_count;

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>

/* In text mode, a reply would end in "\r\n". */
__attribute__((constructor)) static void use_binary_streams(void)
{
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
}
#endif

void die(const char *message)
{
    (void)fprintf(stderr, "%s\n", message);
    exit(EXIT_FAILURE);
}

static void *resize(void *memory, size_t size)
{
    void *resized = realloc(memory, size);

    if (resized == NULL)
        die("out of memory");
    return resized;
}

bool begin_request(void)
{
    size_t length = 0;

    do {
        if (line_capacity - length < 2) {
            line_capacity = 2 * line_capacity + BUFSIZ;
            line = resize(line, line_capacity);
        }
        if (fgets(line + length, (int)(line_capacity - length), stdin) == NULL)
            return false;
        length += strlen(line + length);
    } while (line[length - 1] != '\n');
    line[length - 1] = '\0';
    cursor = line;
    return true;
}

bool more_words(void)
{
    return cursor != NULL;
}

const char *read_word(void)
{
    const char *word = cursor;

    if (word == NULL)
        die("the request is too short");
    cursor = strchr(cursor, ' ');
    if (cursor != NULL)
        *cursor++ = '\0';
    return word;
}

long long read_number(void)
{
    char *end = NULL;
    long long number = strtoll(read_word(), &end, 10);

    if (*end != '\0')
        die("expected a number");
    return number;
}

static int digit_value(char digit)
{
    return (digit & 0xf) + 9 * (digit >> 6);
}

struct buffer read_bytes(void)
{
    const char *word = read_word();

    if (strcmp(word, "-") == 0)
        return (struct buffer){NULL, 0};
    if (*word++ != 'x')
        die("expected a byte string");

    struct buffer bytes = new_buffer(strlen(word) / 2, 0);

    for (size_t i = 0; i < bytes.size; i++)
        bytes.data[i] = (uint8_t)(digit_value(word[2 * i]) << 4 | digit_value(word[2 * i + 1]));
    return bytes;
}

struct buffer new_buffer(size_t size, size_t misalignment)
{
    if (allocation_count == MAX_BUFFERS)
        die("too many buffers in one request");

    size_t total = MARGIN + ALIGNMENT + misalignment + size + MARGIN;
    uint8_t *base = memset(resize(NULL, total), CANARY, total);
    size_t start = MARGIN + ALIGNMENT - (uintptr_t)base % ALIGNMENT + misalignment;
    struct buffer buffer = {base + start, size};

    allocations[allocation_count++] = (struct allocation){base, buffer};
    return buffer;
}

void write_bytes(struct buffer bytes)
{
    static const char digits[] = "0123456789abcdef";
    struct buffer text = new_buffer(2 * bytes.size, 0);

    for (size_t i = 0; i < bytes.size; i++) {
        text.data[2 * i] = (uint8_t)digits[bytes.data[i] >> 4];
        text.data[2 * i + 1] = (uint8_t)digits[bytes.data[i] & 0xf];
    }
    if (fwrite(text.data, 1, text.size, stdout) != text.size)
        die("can't write the reply");
}

static bool is_intact(const uint8_t *margin)
{
    return margin[0] == CANARY && memcmp(margin, margin + 1, MARGIN - 1) == 0;
}

void end_request(void)
{
    if (more_words())
        die("the request is too long");
    while (allocation_count > 0) {
        const struct allocation *last = &allocations[--allocation_count];

        if (!is_intact(last->buffer.data - MARGIN))
            die("something wrote before a buffer");
        if (!is_intact(last->buffer.data + last->buffer.size))
            die("something wrote past a buffer");
        free(last->base);
    }
    if (putchar('\n') == EOF || fflush(stdout) != 0)
        die("can't write the reply");
}
