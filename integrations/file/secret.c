#define _POSIX_C_SOURCE 200809L
#include "secret.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include <openssl/asn1.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>

#include "report.h"

#define UTF8_MARK "\xef\xbb\xbf"

enum {
    LONGEST_KEY_FILE = 4096,
};

/* Returns how many bytes a byte order mark takes at the start. Only UTF-8's is accepted. */
static size_t skip_mark(const uint8_t *text, size_t size, const char *name)
{
    if (size >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0))
        fail("%s is UTF-16 text: save it as UTF-8", name);
    return size >= 3 && memcmp(text, UTF8_MARK, 3) == 0 ? 3 : 0;
}

static bool is_space(uint8_t byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

/* Returns all ones if `byte` is from `low` to `high`, and otherwise zero, without a branch. */
static unsigned mask_within(unsigned byte, unsigned low, unsigned high)
{
    return (((byte - low) | (high - byte)) >> 8 & 1) - 1;
}

/* Returns a hex digit's value, or more than 15 for another byte. The key chooses no branch. */
static unsigned digit_value(unsigned byte)
{
    const unsigned lower = byte | 0x20;
    const unsigned decimal = mask_within(byte, '0', '9'), letter = mask_within(lower, 'a', 'f');

    return (decimal & (byte - '0')) | (letter & (lower - 'a' + 10)) | (~(decimal | letter) & 16);
}

void read_key_file(struct secret *secret, const struct input *file)
{
    static const char rule[] = "A key file holds 64 hex digits: `lea-file keygen` makes one";
    uint8_t text[LONGEST_KEY_FILE + 1];
    size_t end = read_fully(file, text, sizeof text), start = skip_mark(text, end, file->name);
    unsigned all_values = 0;

    if (end > LONGEST_KEY_FILE)
        fail("%s is too long to be a key file. %s", file->name, rule);
    while (start < end && is_space(text[start]))
        start++;
    while (start < end && is_space(text[end - 1]))
        end--;
    for (size_t i = start; i < end; i++)
        all_values |= digit_value(text[i]);
    if (all_values > 15)
        fail("%s has a character that is not a hex digit. %s", file->name, rule);
    if (end - start != 2 * (size_t)KEY_SIZE)
        fail("%s has %zu hex digits. %s", file->name, end - start, rule);
    *secret = (struct secret){.kind = KEY, .size = KEY_SIZE};
    for (size_t i = 0; i < KEY_SIZE; i++)
        secret->bytes[i] =
            (uint8_t)(digit_value(text[start + 2 * i]) << 4 | digit_value(text[start + 2 * i + 1]));
    OPENSSL_cleanse(text, sizeof text);
}

static void take_passphrase(struct secret *secret, const uint8_t *text, size_t size,
                            const char *source)
{
    if (size == 0)
        fail("the passphrase from %s is empty", source);
    if (size > LONGEST_PASSPHRASE)
        fail("the passphrase from %s is longer than %d bytes", source, LONGEST_PASSPHRASE);
    if (memchr(text, '\0', size) != NULL)
        fail("the passphrase from %s has a zero byte, so it isn't UTF-8 text", source);
    if (memchr(text, '\r', size) != NULL)
        fail("the passphrase from %s has a carriage return inside it", source);
    /* With no output, this only checks the encoding. */
    if (ASN1_mbstring_copy(NULL, text, (int)size, MBSTRING_UTF8, B_ASN1_UTF8STRING) < 0)
        fail("the passphrase from %s isn't UTF-8", source);
    *secret = (struct secret){.kind = PASSPHRASE, .size = size};
    memcpy(secret->bytes, text, size);
}

void read_passphrase_file(struct secret *secret, const struct input *file)
{
    uint8_t line[sizeof UTF8_MARK + LONGEST_PASSPHRASE + 2];
    size_t end = 0;

    /* A byte at a time, since the writer of a pipe may keep it open after the line. */
    while (end < sizeof line && read_fully(file, line + end, 1) == 1 && line[end] != '\n')
        end++;

    const size_t start = skip_mark(line, end, file->name);

    if (end > start && line[end - 1] == '\r')
        end--;
    take_passphrase(secret, line + start, end - start, file->name);
    OPENSSL_cleanse(line, sizeof line);
}

static void prompt(struct secret *secret, const char *question)
{
    /* With room for any line that a terminal gives, so that a long one is refused as such. */
    char line[8 * LONGEST_PASSPHRASE];

    if (EVP_read_pw_string(line, sizeof line - 1, question, 0) != 0)
        fail("no passphrase was read");
    take_passphrase(secret, (const uint8_t *)line, strlen(line), "the terminal");
    OPENSSL_cleanse(line, sizeof line);
}

void ask_for_passphrase(struct secret *secret, bool is_new)
{
    /* Without a terminal OpenSSL would read standard input, which may be the data. */
    const int terminal = open("/dev/tty", O_RDWR);
    struct secret again;

    if (terminal < 0)
        fail("there is no terminal to ask for a passphrase on: give a key file or a passphrase "
             "file");
    close(terminal);
    prompt(secret, is_new ? "New passphrase: " : "Passphrase: ");
    if (!is_new)
        return;
    prompt(&again, "The same passphrase again: ");
    if (again.size != secret->size || CRYPTO_memcmp(again.bytes, secret->bytes, again.size) != 0)
        fail("the two passphrases differ");
    OPENSSL_cleanse(&again, sizeof again);
}

bool has_outer_space(const struct secret *secret)
{
    return secret->kind == PASSPHRASE &&
           (is_space(secret->bytes[0]) || is_space(secret->bytes[secret->size - 1]));
}
