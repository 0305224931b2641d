/*
 * Recognises the `openssl` program and its options from a command line. The parser makes no system
 * calls: those are in os.h.
 *
 * The input is one string of bytes, in which a zero byte follows each argument. It may arrive in
 * pieces of any size. The parser uses a fixed amount of memory, however long the arguments are.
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
    LEA_SUBCOMMAND_ENC,  /* also aliases of `enc`, such as `base64` or an LEA cipher's name */
    LEA_SUBCOMMAND_SPEED,
    LEA_SUBCOMMAND_MAC,
    LEA_SUBCOMMAND_KDF,
};

/*
 * Identifies a file or a disk: all paths to the same one give the same value. All zero for a pipe,
 * a terminal or a missing file.
 */
struct lea_file_id {
    uint64_t device;
    uint64_t number;
};

/* Describes an option with a hexadecimal value. The value may be a key, so it is not stored. */
struct lea_hex_option {
    bool given;
    bool is_zero;  /* it has digits, and each is 0 */
    size_t digits; /* the count stops at, or a little below, LEA_ARGUMENT_SIZE - 1 */
};

/* The options as `enc` will interpret them. If two conflict, the later one wins. */
struct lea_enc_options {
    /* The last LEA cipher name or OID given, in lower case and cut to fit. Empty if none. */
    char cipher[32];
    bool cipher_is_subcommand;
    bool decrypts;
    bool only_prints; /* -P */
    bool no_salt;
    struct lea_hex_option key, iv, salt;
    struct lea_file_id input, output; /* standard input and output, unless options name others */
    struct lea_file_id kfile, pass;   /* the password files of -kfile and -pass */
};

/* The result of parsing. All zero if the program is not `openssl`. */
struct lea_command {
    bool is_openssl;
    enum lea_subcommand subcommand;
    /*
     * The number of -provider and -config options, which choose providers. Another option's value
     * is counted too if it is spelt like one of them.
     */
    size_t provider_options;
    bool has_wrap_pad_option;   /* -lea-n-wrap-pad, in a subcommand that isn't listed above */
    struct lea_enc_options enc; /* all zero for another subcommand */
};

/*
 * The parser's state. Set `identify` and zero the other fields before use. The state may hold parts
 * of keys until lea_command_parser_finish() wipes it.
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
    char word[LEA_ARGUMENT_SIZE]; /* the current argument, or the program's base name */
    size_t length;                /* of `word`; equal to sizeof word if the argument didn't fit */
    struct lea_command command;
};

/* Parses the next `size` bytes. Folders in the program's path must be separated by '/'. */
void lea_command_parser_feed(struct lea_command_parser *parser, const char *bytes, size_t size);

/*
 * Parses a whole Windows command line, splitting `line` into arguments as Microsoft's C library
 * does. `leads_pair` returns whether a byte starts a two-byte character. The program's name may be
 * in upper or lower case, and its path may use backslashes.
 */
void lea_command_parser_feed_windows(struct lea_command_parser *parser, const char *line,
                                     bool (*leads_pair)(char byte));

/*
 * Returns the parsed command, and wipes the parser. If the input stopped in the middle of an
 * argument, the command is not recognised.
 */
struct lea_command lea_command_parser_finish(struct lea_command_parser *parser);

#endif
