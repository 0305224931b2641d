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

enum lea_subcommand {
    LEA_SUBCOMMAND_NONE, /* another program, or a subcommand that isn't listed here */
    LEA_SUBCOMMAND_ENC,  /* or an LEA cipher's name, which `openssl` hands to `enc` */
    LEA_SUBCOMMAND_SPEED,
    LEA_SUBCOMMAND_MAC,
    LEA_SUBCOMMAND_KDF,
};

/* All zero for another program. */
struct lea_command {
    bool is_openssl;
    enum lea_subcommand subcommand;
    /* -provider and -config, which choose providers. Too high if a value is spelt like either. */
    size_t provider_options;
};

/* Starts as all zero. It holds pieces of arguments, which may be keys, until it is finished. */
struct lea_command_parser {
    enum {
        LEA_EXPECT_PROGRAM,
        LEA_EXPECT_SUBCOMMAND,
        LEA_EXPECT_OPTION,
        LEA_EXPECT_NOTHING,
    } expecting;
    char word[32]; /* the start of the current argument; of its base name, for the program */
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
