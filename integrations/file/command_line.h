/* lea-file's command line. */
#ifndef LEA_FILE_COMMAND_LINE_H
#define LEA_FILE_COMMAND_LINE_H

#include <stdbool.h>

enum command {
    KEYGEN,
    ENCRYPT,
    DECRYPT,
    VERIFY,
    REKEY,
};

/* At most one is set. With neither, the passphrase is asked for. */
struct secret_source {
    const char *key_file;
    const char *passphrase_file;
};

struct request {
    enum command command;
    struct secret_source source;
    struct secret_source new_source; /* for REKEY */
    const char *input;               /* NULL if it wasn't given, as is `output` */
    const char *output;
    bool force;
};

/* Exits with 0 after --help or --version, and with 2 after a mistake. */
struct request read_command_line(int argc, char **argv);

#endif
