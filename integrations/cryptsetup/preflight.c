#include "preflight.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "boot.h"
#include "ciphers.h"
#include "kernel.h"
#include "key_size.h"
#include "report.h"

#define ALLOW "--" ALLOW_LEA_KEYSLOTS_OPTION
#define KEYSLOT_COST                                                                               \
    "Stock cryptsetup, and so an initramfs or a rescue system, can't be relied on to open\n"       \
    "an LEA keyslot, even on a kernel with LEA. lea-cryptsetup and lea-mount can."
#define TO_AES "`lea-cryptsetup luksConvertKey DEVICE` turns a passphrase's keyslot into AES."

bool allows_lea_keyslots(const struct command *command)
{
    return option(command, ALLOW_LEA_KEYSLOTS_OPTION) ||
           lea_is_named_by(option(command, "keyslot-cipher"));
}

/* For these mistakes cryptsetup would blame the kernel, or say nothing. */
static void check_cipher(const char *name, const char *key_bits)
{
    if (!lea_is_named_by(name))
        return;

    const struct lea_disk_cipher *cipher = lea_find_cipher(name);
    const size_t bits = key_bits != NULL ? strtoul(key_bits, NULL, 10) : 0;

    if (cipher == NULL)
        fail(EXIT_REFUSED, "%s is not supported: use " LEA_CIPHER_CHOICE, name);
    if (bits != 0 && !lea_cipher_takes_key(cipher, bits))
        fail(EXIT_REFUSED, "%s takes a key of %zu, %zu or %zu bits, not %s", name,
             cipher->key_bits[0], cipher->key_bits[1], cipher->key_bits[2], key_bits);
}

/* The keyslots that a re-encryption makes anew for its new key, each with its old cipher. */
static uint32_t keyslots_to_copy(const struct command *command, const struct lea_header *header)
{
    const char *only = option(command, "key-slot");
    const unsigned long slot = only != NULL ? strtoul(only, NULL, 10) : 32;

    if (header->conversion != LEA_NO_CONVERSION || option(command, "decrypt") ||
        option(command, "keep-key"))
        return 0;
    return slot < 32 ? UINT32_C(1) << slot : header->keyslots;
}

/*
 * cryptsetup can't tell whether an image file is in use, so it asks. Without a terminal it takes
 * the answer to be no, and fails with no error message. In batch mode it explains itself.
 */
static bool would_ask_in_vain(const struct command *command, const struct action *action,
                              const struct lea_header *header)
{
    struct stat status;

    if (isatty(STDIN_FILENO) || option(command, "batch-mode") || option(command, "init-only") ||
        option(command, "force-offline-reencrypt") || option(command, "active-name"))
        return false;
    return header->version == 2 &&
           (header->conversion != LEA_NO_CONVERSION || !option(command, "encrypt")) &&
           action->device != NULL && stat(action->device, &status) == 0 && S_ISREG(status.st_mode);
}

static void check_reencrypt(const struct command *command, const struct action *action,
                            const struct lea_header *header)
{
    const bool lea_data = header->lea_data || lea_is_named_by(option(command, "cipher"));
    const bool is_online = converts_online(command, action) || option(command, "active-name") ||
                           command->word_count > 2;
    const bool is_new = header->conversion == LEA_NO_CONVERSION;

    if (option(command, "cipher"))
        check_cipher(option(command, "cipher"), new_key_size(command));
    else if (is_new && lea_find_cipher(header->cipher) != NULL)
        check_cipher(header->cipher, new_key_size(command));
    if (is_new && header->version == 2 && header->data_offset != 0 && option(command, "decrypt") &&
        !header->has_digest_zero && !has_new_key_options(command))
        fail(
            EXIT_REFUSED,
            "before version 2.8, cryptsetup decrypts only after an even number of re-encryptions.\n"
            "First run `lea-cryptsetup reencrypt DEVICE` once more. Nothing was changed.");
    /* cryptsetup would find this out after marking the header as unusable, or as in progress. */
    const bool is_luks1 = header->version == 1 || asks_for_luks1(command);
    const char *no_lea = lea_data && (is_luks1 || is_online) ? why_kernel_lacks_lea() : NULL;

    if (no_lea != NULL && is_luks1)
        fail(EXIT_REFUSED,
             "cryptsetup re-encrypts LUKS1 through dm-crypt, and\n%s"
             "LUKS2 needs no kernel: encrypt with --type luks2, or first run\n"
             "`lea-cryptsetup convert --type luks2 DEVICE`. Nothing was changed.",
             no_lea);
    if (no_lea != NULL)
        fail(EXIT_REFUSED,
             "re-encrypting an active volume needs dm-crypt, and\n%s"
             "Or unmount and close it, and give only its device. Nothing was changed.",
             no_lea);
    if (header->version == 2 && (header->lea_keyslots & keyslots_to_copy(command, header)) != 0 &&
        !allows_lea_keyslots(command))
        fail(EXIT_REFUSED,
             "this volume has LEA keyslots, and re-encrypting it would make new ones.\n" TO_AES
             "\nOr keep them with " ALLOW ". Nothing was changed.");
    if (would_ask_in_vain(command, action, header))
        fail(
            EXIT_REFUSED,
            "cryptsetup must ask whether the image is unused, and there is no terminal to ask on.\n"
            "If nothing has it open, add --force-offline-reencrypt. Nothing was changed.");
    check_next_boot(command, action, header);
}

static void check_convert(const struct command *command, const struct lea_header *header)
{
    if (header->version == 1 && header->lea_keyslots != 0 && !asks_for_luks1(command) &&
        !allows_lea_keyslots(command))
        fail(EXIT_REFUSED, "this volume's keyslots use LEA, and would still do so in LUKS2.\n"
                           "Convert it with " ALLOW ". After that,\n" TO_AES);
    if (header->version != 2 || !header->lea_data || !asks_for_luks1(command))
        return;
    if (!header->has_digest_zero)
        fail(EXIT_REFUSED,
             "cryptsetup converts to LUKS1 only after an even number of re-encryptions, when the\n"
             "key's digest is number 0. Keep LUKS2, or run `lea-cryptsetup reencrypt` once more.");
    if (header->lea_keyslots != header->keyslots)
        fail(EXIT_REFUSED,
             "LUKS1 keyslots must use the data's cipher. For each passphrase, first run\n"
             "`lea-cryptsetup luksConvertKey --pbkdf pbkdf2 " ALLOW " DEVICE`.");
}

void preflight(const struct command *command, const struct action *action,
               const struct lea_header *header)
{
    const char *cipher = option(command, "cipher");

    check_cipher(option(command, "keyslot-cipher"), option(command, "keyslot-key-size"));
    if (action_is(command, "luksFormat"))
        check_cipher(cipher, option(command, "key-size"));
    if (action_is(command, "reencrypt"))
        check_reencrypt(command, action, header);
    if (action_is(command, "convert"))
        check_convert(command, header);

    if (action_is(command, "luksFormat reencrypt") && lea_is_named_by(cipher) &&
        (asks_for_luks1(command) || (action_is(command, "reencrypt") && header->version == 1)))
        warn("warning: LUKS1 keyslots use the data's cipher, whereas LUKS2's stay AES.\n" //
             KEYSLOT_COST);
    else if (allows_lea_keyslots(command) && action->effect == EFFECT_WRITES)
        warn("warning: LEA keyslots are allowed.\n" KEYSLOT_COST "\n" TO_AES);

    const bool opens_lea =
        action->effect == EFFECT_ACTIVATES && (header->lea_data || lea_is_named_by(cipher));
    const char *no_lea = opens_lea ? why_kernel_lacks_lea() : NULL;

    /* Not a refusal: dm-crypt can load a module that we can't. */
    if (no_lea != NULL)
        warn("%sWithout it dm-crypt can't open this volume, but\n"
             "`lea-mount DEVICE DIR` mounts it on any kernel.",
             no_lea);
}
