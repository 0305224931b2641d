/*
 * Any sequence of calls on LEA-CMAC. A call must succeed exactly when the context is ready for it,
 * and every MAC must equal that of the default provider's CMAC over LEA-CBC.
 */
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>

#include "input.h"
#include "lea/names.h"

enum {
    MAX_CALLS = 24,
    MAX_PIECE = 300,
    MAX_KEY = 40,
    MAC_SIZE = 16,
};

/* What the context should hold. */
struct model {
    uint8_t key[MAX_KEY], text[MAX_CALLS * MAX_PIECE];
    size_t key_size; /* 0 without a key */
    size_t text_size;
    bool is_open;
};

static void init(EVP_MAC_CTX *context, struct model *model, struct input *input)
{
    static const size_t sizes[] = {16, 24, 32, 0, 1, 15, 17, 33, MAX_KEY};

    if (take_bool(input)) {
        const size_t size = sizes[take_below(input, sizeof sizes / sizeof *sizes)];

        take(input, model->key, size);
        model->key_size = size == 16 || size == 24 || size == 32 ? size : 0;
        EXPECT(EVP_MAC_init(context, model->key, size, NULL) == (model->key_size != 0));
    } else {
        EXPECT(EVP_MAC_init(context, NULL, 0, NULL) == (model->key_size != 0));
    }
    model->text_size = 0;
    model->is_open = model->key_size != 0;
}

static void update(EVP_MAC_CTX *context, struct model *model, struct input *input)
{
    const size_t size = take_below(input, MAX_PIECE);
    uint8_t *end = model->text + model->text_size;

    fill_with_noise(end, size);

    uint8_t *piece = exact_copy(end, size);

    EXPECT(EVP_MAC_update(context, piece, size) == model->is_open);
    model->text_size += size;
    free(piece);
}

static void lose_input(EVP_MAC_CTX *context, struct model *model, struct input *input)
{
    EXPECT(!EVP_MAC_update(context, NULL, 1 + take_below(input, MAX_PIECE)));
    model->is_open = false;
}

static void ask_for_another_mac(EVP_MAC_CTX *context, struct model *model, struct input *input)
{
    char cipher[] = "AES-128-CBC";
    size_t size = MAC_SIZE - 2;
    const OSSL_PARAM params[] = {
        take_bool(input) ? OSSL_PARAM_construct_utf8_string("cipher", cipher, 0)
                         : OSSL_PARAM_construct_size_t("size", &size),
        OSSL_PARAM_END,
    };

    EXPECT(!EVP_MAC_CTX_set_params(context, params));
    model->key_size = 0;
    model->is_open = false;
}

static void final(EVP_MAC_CTX *context, struct model *model, struct input *input)
{
    static const char *const ciphers[] = {"LEA-128-CBC", "LEA-192-CBC", "LEA-256-CBC"};
    uint8_t ours[MAC_SIZE], theirs[MAC_SIZE];
    const size_t room = MAC_SIZE - take_below(input, 2);
    const bool succeeds = model->is_open && room == MAC_SIZE;
    size_t written = 0;

    EXPECT(EVP_MAC_final(context, ours, &written, room) == succeeds);
    if (!succeeds)
        return;
    EXPECT(EVP_Q_mac(NULL, "CMAC", NULL, ciphers[model->key_size / 8 - 2], NULL, model->key,
                     model->key_size, model->text, model->text_size, theirs, MAC_SIZE, NULL));
    EXPECT(written == MAC_SIZE && memcmp(ours, theirs, MAC_SIZE) == 0);
    model->is_open = false;
}

/* Not static, so that the compiler keeps the pointers where LeakSanitizer finds them. */
OSSL_PROVIDER *providers[2];

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static EVP_MAC *algorithm;
    struct input input = {data, size};
    struct model model = {0};

    if (algorithm == NULL) {
        EXPECT(OSSL_PROVIDER_add_builtin(NULL, LEA_PROVIDER_NAME, OSSL_provider_init));
        providers[0] = OSSL_PROVIDER_load(NULL, "default");
        providers[1] = OSSL_PROVIDER_load(NULL, LEA_PROVIDER_NAME);
        algorithm = EVP_MAC_fetch(NULL, LEA_CMAC_NAME, NULL);
    }

    EVP_MAC_CTX *context = EVP_MAC_CTX_new(algorithm);

    for (size_t count = 0; count < MAX_CALLS && input.size != 0; count++) {
        static void (*const calls[])(EVP_MAC_CTX *, struct model *, struct input *) = {
            init, update, update, final, final, lose_input, ask_for_another_mac};
        EVP_MAC_CTX *copy = take_bool(&input) ? EVP_MAC_CTX_dup(context) : NULL;

        if (copy != NULL) {
            EVP_MAC_CTX_free(context);
            context = copy;
        }
        calls[take_below(&input, sizeof calls / sizeof *calls)](context, &model, &input);
    }
    EVP_MAC_CTX_free(context);
    ERR_clear_error();
    return 0;
}
