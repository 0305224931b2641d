#include "command_line.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    EXIT_USAGE = 2,
};

static const char usage[] =
    "Usage: lea-file keygen  [-o KEYFILE]\n"
    "       lea-file encrypt [KEY] [-o OUT] [--force] [IN]\n"
    "       lea-file decrypt [KEY] [-o OUT] [--force] [IN]\n"
    "       lea-file verify  [KEY] [IN]\n"
    "       lea-file rekey   [KEY] [NEW KEY] [-o OUT] [--force] [IN]\n"
    "\n"
    "KEY is --key-file FILE or --passphrase-file FILE. NEW KEY is --new-key-file FILE\n"
    "or --new-passphrase-file FILE. Without one, lea-file asks for a passphrase.\n"
    "IN and OUT default to standard input and output. --force lets OUT be overwritten.\n";

static const struct option options[] = {
    {"key-file", required_argument, NULL, 'k'},
    {"passphrase-file", required_argument, NULL, 'p'},
    {"new-key-file", required_argument, NULL, 'K'},
    {"new-passphrase-file", required_argument, NULL, 'P'},
    {"output", required_argument, NULL, 'o'},
    {"force", no_argument, NULL, 'f'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},
    {NULL, 0, NULL, 0},
};

/* Each command's name, and the letters of the options above that it takes. */
static const struct {
    const char *name, *letters;
} commands[] = {
    [KEYGEN] = {"keygen", "o"},  [ENCRYPT] = {"encrypt", "kpof"}, [DECRYPT] = {"decrypt", "kpof"},
    [VERIFY] = {"verify", "kp"}, [REKEY] = {"rekey", "kpKPof"},
};

static _Noreturn void reject(const char *mistake, const char *subject)
{
    fprintf(stderr, "lea-file: %s%s\n\n%s", mistake, subject, usage);
    exit(EXIT_USAGE);
}

static _Noreturn void answer(const char *text)
{
    exit(fputs(text, stdout) >= 0 && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

static void set_source(struct secret_source *source, bool is_key)
{
    if (source->key_file != NULL || source->passphrase_file != NULL)
        reject("give only one key file or passphrase file", "");
    *(is_key ? &source->key_file : &source->passphrase_file) = optarg;
}

static void take_option(struct request *request, int letter)
{
    if (letter == 'h')
        answer(usage);
    if (letter == 'V')
        answer("lea-file " LEA_VERSION "\n");
    if (letter == 'k' || letter == 'p')
        set_source(&request->source, letter == 'k');
    else if (letter == 'K' || letter == 'P')
        set_source(&request->new_source, letter == 'K');
    else if (letter == 'f')
        request->force = true;
    else if (letter != 'o')
        reject("the command line has a mistake", ""); /* which getopt_long has named */
    else if (request->output != NULL)
        reject("give only one output", "");
    else
        request->output = optarg;
}

static enum command find_command(const char *name)
{
    for (enum command command = KEYGEN; command <= REKEY; command++)
        if (strcmp(name, commands[command].name) == 0)
            return command;
    reject("there is no command ", name);
}

/* getopt_long has taken `--key` for --key-file, whose value might then be a secret. */
static void reject_abbreviation(char **argv, const struct option *option)
{
    const char *word = argv[optarg == argv[optind - 1] ? optind - 2 : optind - 1];

    if (strncmp(word + strlen("--"), option->name, strlen(option->name)) != 0)
        reject("spell the option in full: --", option->name);
}

struct request read_command_line(int argc, char **argv)
{
    struct request request = {0};
    bool is_given['z' + 1] = {false};

    for (int letter, row = -1; (letter = getopt_long(argc, argv, "o:h", options, &row)) != -1;
         row = -1) {
        if (row >= 0)
            reject_abbreviation(argv, &options[row]);
        take_option(&request, letter);
        is_given[letter] = true;
    }
    if (optind == argc)
        reject("give a command", "");
    request.command = find_command(argv[optind++]);
    for (const struct option *option = options; option->name != NULL; option++)
        if (is_given[option->val] && strchr(commands[request.command].letters, option->val) == NULL)
            reject("this command doesn't take --", option->name);
    if (optind < argc && request.command != KEYGEN)
        request.input = argv[optind++];
    if (optind < argc)
        reject("there is an argument too many: ", argv[optind]);
    return request;
}
