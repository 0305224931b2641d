/* lea-file: encrypts files and backups. See docs/lea-file.md. */
#define _XOPEN_SOURCE 700 /* SIGXFSZ */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include <openssl/crypto.h>
#include <openssl/provider.h>
#include <openssl/rand.h>

#include "command_line.h"
#include "lea/builtin.h"
#include "report.h"
#include "secret.h"
#include "transfer.h"

/* A file that a secret comes from. Its input has no name if the terminal is to be asked. */
struct secret_file {
    struct input input;
    enum secret_kind kind;
};

/* If a standard stream were closed, a file would be opened in its place. Using it must still fail.
 */
static void occupy_standard_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 &&
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) != fd)
            exit(EXIT_FAILURE);
}

/* The provider is linked in, and the context is private, so no config file or variable is needed.
 */
static OSSL_LIB_CTX *load_providers(void)
{
    static OSSL_LIB_CTX *library;
    static OSSL_PROVIDER *providers[2];

    if (!OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_NO_ATEXIT, NULL) ||
        (library = OSSL_LIB_CTX_new()) == NULL ||
        !OSSL_PROVIDER_add_builtin(library, LEA_PROVIDER_NAME, lea_provider_init) ||
        (providers[0] = OSSL_PROVIDER_load(library, "default")) == NULL ||
        (providers[1] = OSSL_PROVIDER_load(library, LEA_PROVIDER_NAME)) == NULL)
        fail("OpenSSL can't load its providers");
    return library;
}

static void generate_key(OSSL_LIB_CTX *library, const char *path)
{
    const struct input none = {0};
    struct output output = open_output(
        &(struct output_request){.path = path, .input = &none, .secret_files = {&none, &none}});
    uint8_t key[KEY_SIZE];
    char line[2 * KEY_SIZE + 1];

    if (RAND_priv_bytes_ex(library, key, sizeof key, 0) != 1)
        fail("OpenSSL gave no random bytes");
    for (size_t i = 0; i < sizeof line - 1; i++) {
        const unsigned value = key[i / 2] >> (i % 2 == 0 ? 4 : 0) & 15U;

        /* A table or a branch would depend on the key. */
        line[i] = (char)('0' + value + ((9 - value) >> 8 & ('a' - '0' - 10)));
    }
    line[sizeof line - 1] = '\n';
    write_output(&output, line, sizeof line);
    OPENSSL_cleanse(key, sizeof key);
    OPENSSL_cleanse(line, sizeof line);
    finish_output(&output);
}

static struct secret_file open_secret_file(const struct secret_source *source,
                                           const struct input *input)
{
    const char *path = source->key_file != NULL ? source->key_file : source->passphrase_file;
    struct secret_file file = {.kind = source->key_file != NULL ? KEY : PASSPHRASE};

    if (path != NULL)
        file.input = open_input(path);
    if (is_same_file(&file.input, &input->status))
        fail("%s can't be both the input and the key or passphrase file", file.input.name);
    return file;
}

static void get_secret(struct secret *secret, const struct secret_file *file, bool is_new)
{
    if (file->input.name == NULL)
        ask_for_passphrase(secret, is_new);
    else if (file->kind == KEY)
        read_key_file(secret, &file->input);
    else
        read_passphrase_file(secret, &file->input);
}

static void unlock(struct transfer *transfer, OSSL_LIB_CTX *library, const struct secret_file *file)
{
    struct secret secret;

    read_header(transfer);
    if (transfer->header.kind != file->kind)
        fail(transfer->header.kind == KEY
                 ? "%s is encrypted with a key, or its header is damaged: give --key-file"
                 : "%s is encrypted with a passphrase, or its header is damaged: give "
                   "--passphrase-file, or no key option",
             transfer->input->name);
    get_secret(&secret, file, false);

    const enum fault fault = start_opening(transfer->opener, library, &transfer->header, &secret);
    const bool blames_space = fault == WRONG_SECRET && has_outer_space(&secret);

    OPENSSL_cleanse(&secret, sizeof secret);
    if (blames_space)
        fail("wrong passphrase for %s, or its header is damaged. The passphrase that you gave "
             "starts or ends with white space, which counts as part of it",
             transfer->input->name);
    require_no_fault(transfer, fault);
}

static struct header lock(const struct transfer *transfer, OSSL_LIB_CTX *library,
                          const struct secret_file *file)
{
    struct secret secret;
    struct header header;

    get_secret(&secret, file, true);

    const enum fault fault = start_sealing(transfer->sealer, library, &header, &secret);

    OPENSSL_cleanse(&secret, sizeof secret);
    require_no_fault(transfer, fault);
    return header;
}

/* So that a program that reads our output gets all of the file or none of it. */
static void check_first(const struct transfer *transfer)
{
    struct transfer check = *transfer;

    check.sealer = NULL;
    check.output = NULL;
    rewind_input(check.input, move_data(&check, "checking"));
    check.opener->count = 0;
}

static void convert(OSSL_LIB_CTX *library, const struct request *request)
{
    static const char *const activities[] = {[ENCRYPT] = "encrypting",
                                             [DECRYPT] = "decrypting",
                                             [VERIFY] = "checking",
                                             [REKEY] = "re-encrypting"};
    const enum command command = request->command;
    const struct input input = open_input(request->input);
    const struct secret_file file = open_secret_file(&request->source, &input);
    const struct secret_file new_file = open_secret_file(&request->new_source, &input);
    struct chunk_cipher opener = {0}, sealer = {0};
    struct output output = {0};
    struct header header = {0};
    struct transfer transfer = {
        .input = &input,
        .opener = command != ENCRYPT ? &opener : NULL,
        .sealer = command == ENCRYPT || command == REKEY ? &sealer : NULL,
        .output = command != VERIFY ? &output : NULL,
    };

    if (transfer.output != NULL)
        output = open_output(&(struct output_request){
            .path = request->output,
            .force = request->force,
            .can_force = true,
            .is_ciphertext = transfer.sealer != NULL,
            .input = &input,
            .secret_files = {&file.input, &new_file.input},
        });
    if (transfer.opener != NULL)
        unlock(&transfer, library, &file);
    if (transfer.sealer != NULL)
        header = lock(&transfer, library, command == REKEY ? &new_file : &file);
    if (transfer.opener != NULL && transfer.output != NULL && output.new_path == NULL &&
        input.can_rewind)
        check_first(&transfer);
    if (transfer.sealer != NULL)
        write_output(&output, header.bytes, header.size);
    (void)move_data(&transfer, activities[command]);
    end_chunks(&opener);
    end_chunks(&sealer);
    if (transfer.output != NULL)
        finish_output(&output);
}

int main(int argc, char **argv)
{
    occupy_standard_streams();
    signal(SIGXFSZ, SIG_IGN); /* so that the write fails, with a message */

    const struct request request = read_command_line(argc, argv);
    OSSL_LIB_CTX *library = load_providers();

    if (request.command == KEYGEN)
        generate_key(library, request.output);
    else
        convert(library, &request);
    return EXIT_SUCCESS;
}
