#include "host/host.h"

#include <openssl/objects.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/errors.h"
#include "host/os.h"

/* What is wrong with this process's command line. Written only in `openssl enc`, at load. */
static struct {
    enum lea_reason reason;
    char detail[80];
    bool spare_next_fetch;
} mistake;

/* Records the mistake, and returns true. */
static bool note(enum lea_reason reason, const char *detail)
{
    mistake.reason = reason;
    (void)snprintf(mistake.detail, sizeof mistake.detail, "%s", detail);
    return true;
}

static bool note_digits(enum lea_reason reason, const char *option, size_t digits)
{
    mistake.reason = reason;
    (void)snprintf(mistake.detail, sizeof mistake.detail, "%s needs %u hex digits", option,
                   (unsigned)digits);
    return true;
}

static bool is_same_file(struct lea_file_id a, struct lea_file_id b)
{
    return a.number != 0 && a.number == b.number && a.device == b.device;
}

/* `enc` empties its output even with -d or -P. */
static bool destroys_a_file(const struct lea_enc_options *enc)
{
    if (is_same_file(enc->output, enc->input))
        return note(LEA_R_ENC_SAME_FILE, "the output is the input file");
    if (is_same_file(enc->output, enc->kfile) || is_same_file(enc->output, enc->pass))
        return note(LEA_R_ENC_SAME_FILE, "the output is the password file");
    return false;
}

/* With an -iv the user chooses the keystream, whatever the salt. */
static bool repeats_a_keystream(const struct lea_enc_options *enc, const char *mode)
{
    const bool is_gcm = strcmp(mode, "-gcm-stream") == 0;
    const size_t iv_digits = is_gcm ? 24 : 32;

    if (!is_gcm && strcmp(mode, "-ctr") != 0 && strcmp(mode, "-cfb") != 0 &&
        strcmp(mode, "-cfb8") != 0 && strcmp(mode, "-ofb") != 0)
        return false;
    if (enc->iv.is_zero && !is_gcm) /* `-iv 0` means the same however it is padded */
        return false;
    if (enc->iv.given)
        return enc->iv.digits != iv_digits && note_digits(LEA_R_ENC_BAD_IV, "-iv", iv_digits);
    if (enc->no_salt)
        return note(LEA_R_ENC_NO_SALT, "the password alone would decide the IV");
    return enc->salt.given && enc->salt.digits == 0 &&
           note(LEA_R_ENC_NO_SALT, "an empty -S is as bad as -nosalt");
}

/* `enc` pads -K with zeros. XTS and GCM-STREAM refuse such a key by themselves. */
static bool lacks_half_the_key(const struct lea_enc_options *enc, const char *mode, size_t bits)
{
    return enc->key.given && enc->key.digits <= bits / 8 && bits != 0 &&
           strstr(mode, "xts") == NULL && strstr(mode, "gcm") == NULL &&
           note_digits(LEA_R_BAD_KEY_LENGTH, "-K", bits / 4);
}

static bool has_mistake(const struct lea_enc_options *enc)
{
    char *mode = NULL; /* "-ctr" in "lea-128-ctr" */
    const size_t number = strtoul(enc->cipher + strspn(enc->cipher, "lea-"), &mode, 10);
    const size_t bits = number == 128 || number == 192 || number == 256 ? number : 0;

    if (enc->cipher[0] == '\0')
        return false;
    if (destroys_a_file(enc))
        return true;
    return !enc->decrypts && !enc->only_prints &&
           (repeats_a_keystream(enc, mode) || lacks_half_the_key(enc, mode, bits));
}

/*
 * When its fetch fails, `enc` would take the cipher's legacy name instead and go on. The names
 * can't be left out from the start: `openssl lea-256-ctr` would be an "Invalid command", with no
 * reason printed. An alias leads to the first name, so it needs no removal.
 */
static void remove_legacy_names(const struct lea_provider *provider)
{
    __typeof__(OBJ_NAME_remove) *remove_name = (__typeof__(OBJ_NAME_remove) *)lea_os_find_function(
        (lea_function)provider->core.new_error, "OBJ_NAME_remove");

    if (remove_name == NULL) /* libcrypto is hidden, so no name was added */
        return;
    for (const OSSL_ALGORITHM *each = provider->ciphers; each->algorithm_names != NULL; each++) {
        char name[32];

        (void)snprintf(name, sizeof name, "%.*s", (int)strcspn(each->algorithm_names, ":"),
                       each->algorithm_names);
        (void)remove_name(name, OBJ_NAME_TYPE_CIPHER_METH);
    }
}

/* OpenSSL 4 fetches a cipher that is the subcommand once before it starts `enc`. */
static bool fetches_subcommand(const struct lea_provider *provider)
{
    __typeof__(OPENSSL_version_major) *version =
        (__typeof__(OPENSSL_version_major) *)lea_os_find_function(
            (lea_function)provider->core.new_error, "OPENSSL_version_major");

    return version != NULL && version() >= 4;
}

/* A failure of that early fetch would print no reason, so it is `enc`'s own that must fail. */
static bool refuse(const struct lea_provider *provider)
{
    if (mistake.spare_next_fetch) {
        mistake.spare_next_fetch = false;
        return false;
    }
    remove_legacy_names(provider);
    LEA_FAIL_WITH(provider, mistake.reason, "%s", mistake.detail);
    return true;
}

void lea_host_guard_enc(struct lea_provider *provider)
{
    const struct lea_command command = lea_os_command();

    if (command.has_wrap_pad_option) /* `rsa`, `ec` and the like would write an unreadable key */
        (void)note(LEA_R_WRAP_PAD_IN_PEM, "its IV is too short for PEM's salt");
    else if (!has_mistake(&command.enc))
        return;
    mistake.spare_next_fetch = command.enc.cipher_is_subcommand && fetches_subcommand(provider);
    provider->refuse_ciphers = refuse;
}
