/*
 * Recognises a run of the `openssl` program from its command line. Pure: the operating system's
 * part is in os.h.
 *
 * The parser takes the arguments as one string of bytes, each argument followed by a zero byte, in
 * pieces of any size. Its memory is fixed however long they are.
 */
#ifndef LEA_COMMAND_LINE_H
#define LEA_COMMAND_LINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Room for an option, '=' and the longest path that the system can open. */
#ifdef _WIN32
#define LEA_ARGUMENT_SIZE (32768 + 32)
#else
#define LEA_ARGUMENT_SIZE (4096 + 32)
#endif

enum lea_subcommand {
    LEA_SUBCOMMAND_NONE, /* another program, or a subcommand that isn't listed here */
    LEA_SUBCOMMAND_ENC,  /* or what `openssl` hands to `enc`: an LEA cipher's name, `base64`... */
    LEA_SUBCOMMAND_SPEED,
    LEA_SUBCOMMAND_MAC,
    LEA_SUBCOMMAND_KDF,
};

/* Equal for all names of one file or disk. All zero for a pipe, a terminal or a missing file. */
struct lea_file_id {
    uint64_t device;
    uint64_t number;
};

/* An option whose value is in hex. The value, which may be a key, isn't kept. */
struct lea_hex_option {
    bool given;
    bool is_zero;  /* it has digits, and each is 0 */
    size_t digits; /* stops at LEA_ARGUMENT_SIZE - 1 or a little before */
};

/* What `enc` will make of its options. Where they contradict each other, the last one counts. */
struct lea_enc_options {
    char cipher[32]; /* the start of the last LEA name or OID, in lower case; or empty */
    bool cipher_is_subcommand;
    bool decrypts;
    bool only_prints; /* -P */
    bool no_salt;
    struct lea_hex_option key, iv, salt;
    struct lea_file_id input, output; /* standard input and output, unless options name others */
    struct lea_file_id kfile, pass;   /* where those two options read a password */
};

/* All zero for another program. */
struct lea_command {
    bool is_openssl;
    enum lea_subcommand subcommand;
    /* -provider and -config, which choose providers. Too high if a value is spelt like either. */
    size_t provider_options;
    bool has_wrap_pad_option;   /* -lea-n-wrap-pad, in a subcommand that isn't listed above */
    struct lea_enc_options enc; /* all zero for another subcommand */
};

/*
 * Starts as all zero but for `identify`. It holds pieces of arguments, which may be keys, until it
 * is finished.
 */
struct lea_command_parser {
    /* Identifies the file at `path`, or the one open as `descriptor` if `path` is NULL. */
    struct lea_file_id (*identify)(const char *path, int descriptor);
    enum {
        LEA_EXPECT_PROGRAM,
        LEA_EXPECT_SUBCOMMAND,
        LEA_EXPECT_OPTION,
        LEA_EXPECT_NOTHING,
    } expecting;
    const char *awaited;          /* the option of `enc` whose value comes next, or NULL */
    bool after_bufsize;           /* the previous argument was the value of -bufsize */
    bool enc_is_done;             /* `enc` reads no further options */
    char word[LEA_ARGUMENT_SIZE]; /* the current argument; its base name, for the program */
    size_t length; /* stops at sizeof word, which means that the argument didn't fit */
    struct lea_command command;
};

/* Folders in the program's path are separated by '/'. */
void lea_command_parser_feed(struct lea_command_parser *parser, const char *bytes, size_t size);

/*
 * Feeds a whole command line as Windows gives it: one string, to be split as Microsoft's C library
 * would. `leads_pair` tells the first byte of a two-byte character. The program's name is taken in
 * any case, and its folders may be separated by backslashes.
 */
void lea_command_parser_feed_windows(struct lea_command_parser *parser, const char *line,
                                     bool (*leads_pair)(char byte));

/* Wipes the parser. A command line that stops in the middle of an argument isn't recognised. */
struct lea_command lea_command_parser_finish(struct lea_command_parser *parser);

#endif
