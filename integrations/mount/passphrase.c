#define _GNU_SOURCE
#include "passphrase.h"

#include <err.h>
#include <fcntl.h>
#include <libcryptsetup.h>
#include <stdio.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "passphrase_advice.h"
#include "process.h"

enum {
    LONGEST_TYPED = 512
}; /* cryptsetup cuts a longer one here */

static bool names_a_file(const char *key_file)
{
    return key_file != NULL && strcmp(key_file, "-") != 0;
}

bool passphrase_is_typed(const struct request *request)
{
    return !names_a_file(request->key_file) && isatty(STDIN_FILENO);
}

static bool read_line(int terminal, struct passphrase *passphrase)
{
    size_t length = 0;

    while (length < LONGEST_TYPED && (length == 0 || passphrase->bytes[length - 1] != '\n')) {
        if (!await_input(terminal))
            return false;

        const ssize_t count = read(terminal, passphrase->bytes + length, LONGEST_TYPED - length);

        if (count <= 0)
            break;
        length += (size_t)count;
    }
    if (length == 0)
        return false;
    if (passphrase->bytes[length - 1] == '\n')
        length--;
    passphrase->length = strnlen(passphrase->bytes, length);
    return true;
}

static bool ask(const char *image, struct passphrase *passphrase)
{
    const int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC);
    const int in = terminal >= 0 ? terminal : STDIN_FILENO;
    const int out = terminal >= 0 ? terminal : STDERR_FILENO;
    struct termios usual;
    bool answered = false;

    passphrase->bytes = crypt_safe_alloc(LONGEST_TYPED);
    if (passphrase->bytes != NULL && tcgetattr(in, &usual) == 0 && defer_signals()) {
        struct termios silent = usual;

        silent.c_lflag &= ~(tcflag_t)ECHO;
        if (tcsetattr(in, TCSAFLUSH, &silent) == 0) {
            dprintf(out, "Enter passphrase for %s: ", image);
            answered = read_line(in, passphrase);
            tcsetattr(in, TCSAFLUSH, &usual);
            dprintf(out, "\n");
        }
        if (!answered)
            forget_passphrase(passphrase);
        deliver_signals();
    }
    if (terminal >= 0)
        close(terminal);
    return answered;
}

enum status read_passphrase(const struct request *request, struct passphrase *passphrase)
{
    const char *const file = names_a_file(request->key_file) ? request->key_file : NULL;
    const uint32_t flags = request->key_file == NULL ? CRYPT_KEYFILE_STOP_EOL : 0;

    *passphrase = (struct passphrase){0};
    crypt_set_log_callback(NULL, NULL, NULL); /* so that it says why a key file can't be read */
    if (passphrase_is_typed(request)) {
        if (ask(request->image, passphrase))
            return DONE;
    } else if (crypt_keyfile_device_read(NULL, file, &passphrase->bytes, &passphrase->length, 0, 0,
                                         flags) == 0) {
        return DONE;
    }
    forget_passphrase(passphrase);
    warnx("can't read a passphrase from %s", file != NULL ? file : "standard input");
    return FAILED;
}

const char *likely_mistake(const struct passphrase *passphrase)
{
    return lea_passphrase_advice(passphrase->bytes, passphrase->length,
                                 " A key file's final newline counts: give a typed "
                                 "passphrase on standard input, without --key-file.");
}

void forget_passphrase(struct passphrase *passphrase)
{
    crypt_safe_free(passphrase->bytes);
    *passphrase = (struct passphrase){0};
}
