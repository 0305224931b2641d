/* LEA-n-ECB, and the data units of CBC and XTS. */
#include "ciphers/block.h"

#include "ciphers/dispatch.h"
#include "modes/xts.h"

LEA_CHECK_CONTEXT(struct lea_block_context);

enum lea_reason lea_read_unit_size(const OSSL_PARAM *param, size_t *size)
{
    size_t value = 0;

    if (!lea_param_read_number(param, &value))
        return LEA_R_BAD_PARAMETER;
    if (value != 0 && !lea_xts_is_unit_size(value))
        return LEA_R_XTS_BAD_UNIT_SIZE;
    *size = value;
    return LEA_R_NONE;
}

const struct lea_family lea_ecb_family = {
    .mode = EVP_CIPH_ECB_MODE,
    .block_size = LEA_BLOCK_SIZE,
    .key_count = 1,
    .holds_back = true,
    .leaves_no_secret = true,
    .gettable = lea_common_gettable,
    .settable = lea_common_settable,
    .context_size = sizeof(struct lea_block_context),
    .init = lea_block_init,
    .update = lea_block_update,
    .final = lea_block_final,
    .cipher = lea_block_cipher,
    .get_param = lea_block_get_param,
    .set_param = lea_set_common_param,
};

LEA_DEFINE_ENTRY_POINTS(ecb)
