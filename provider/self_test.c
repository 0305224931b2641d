/* The kernels' known answers, and one more for GCM, which has GHASH to go wrong as well. */
#include "self_test.h"

#include "cipher/known_answers.h"
#include "modes/gcm.h"

#define GCM_AAD_SIZE ((size_t)20)

struct gcm_trial {
    struct lea_trial trial;
    const struct lea_ghash *ghash;
};

static void gcm(struct lea_trial *trial, bool encrypting)
{
    const struct lea_ghash *ghash = ((const struct gcm_trial *)trial)->ghash;
    struct lea_gcm mode;

    lea_gcm_set_key(&mode, trial->backend, ghash, trial->pattern, trial->key_size);
    lea_gcm_start(&mode, trial->pattern, LEA_GCM_USUAL_IV_SIZE);
    lea_gcm_add_aad(&mode, trial->pattern, GCM_AAD_SIZE);
    lea_gcm_crypt(&mode, encrypting, trial->text, trial->text, LEA_TRIAL_SIZE);
    lea_gcm_make_tag(&mode, trial->tag);
}

static const struct lea_known_answer gcm_answer = {"LEA-128-GCM", gcm, 16, 0x7ac3f24a823aa34c};

const char *lea_find_wrong_answer(const struct lea_backend *backend, const struct lea_ghash *ghash)
{
    struct gcm_trial with_ghash = {.ghash = ghash};
    const char *wrong = lea_find_wrong_kernel(&with_ghash.trial, backend);

    if (wrong == NULL && !lea_trial_passes(&with_ghash.trial, &gcm_answer))
        return gcm_answer.name;
    return wrong;
}
