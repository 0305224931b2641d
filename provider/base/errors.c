#include "base/errors.h"

#include <stdarg.h>

_Atomic(const char *) lea_failed_test_name;

const OSSL_ITEM lea_reasons[] = {
    {LEA_R_OUT_OF_MEMORY, "out of memory"},
    {LEA_R_BAD_PARAMETER, "a parameter has the wrong type, size or value"},
    {LEA_R_NULL_BUFFER, "the input or output buffer is NULL"},
    {LEA_R_OUTPUT_TOO_SMALL, "output buffer too small"},
    {LEA_R_BAD_KEY_LENGTH, "invalid key length"},
    {LEA_R_BAD_IV_LENGTH, "invalid IV length"},
    {LEA_R_NO_KEY, "no key set"},
    {LEA_R_NO_IV, "no IV set: give one in an init"},
    {LEA_R_PARTIAL_BLOCK,
     "wrong final block length: the input must end with a whole 16-byte block"},
    {LEA_R_BAD_PADDING, "bad decrypt: invalid padding, so the key is wrong or the data is damaged"},
    {LEA_R_XTS_TOO_SHORT, "XTS needs at least 16 bytes"},
    {LEA_R_XTS_TOO_LONG, "XTS data unit is too large: the limit is 16 MiB"},
    {LEA_R_XTS_EQUAL_HALVES, "the two halves of the XTS key are equal"},
    {LEA_R_XTS_ZERO_HALF,
     "the second half of the XTS key is all zeros, as if the key were too short"},
    {LEA_R_STREAM_ENDED, "the stream has ended: initialise the context again"},
    {LEA_R_IV_SPENT, "the IV is used up or its length has changed: set a new IV"},
    {LEA_R_IV_TOO_SHORT_TO_DRAW, "no IV set, and a random IV needs a length of at least 12 bytes"},
    {LEA_R_NO_RANDOMNESS, "the operating system gave no random bytes for the IV"},
    {LEA_R_AAD_AFTER_TEXT, "AAD must come before the data"},
    {LEA_R_AAD_TOO_LONG, "AAD too long: GCM's limit is 2^61 - 1 bytes"},
    {LEA_R_TEXT_TOO_LONG, "message too long: GCM's limit is 2^36 - 32 bytes"},
    {LEA_R_BAD_TAG_LENGTH, "invalid tag length"},
    {LEA_R_NO_TAG, "tag not set: decryption needs it before final"},
    {LEA_R_TAG_NOT_READY, "the tag can be read only after an encrypting final"},
    {LEA_R_TAG_NOT_WANTED, "the tag can be set only for decryption"},
    {LEA_R_TAG_MISMATCH, "tag mismatch: the data is not authentic, or the key or IV is wrong"},
    {LEA_R_TLS_BAD_HEADER, "invalid TLS AAD: it must be 13 bytes, with room for the IV and tag"},
    {LEA_R_TLS_BAD_RECORD, "a TLS record must be processed in place, with its explicit IV and tag"},
    {LEA_R_TLS_NO_FIXED_IV, "the fixed part of the TLS IV is not set"},
    {LEA_R_TLS_IV_NOT_WANTED, "the explicit part of the TLS IV can be set only for decryption"},
    {LEA_R_TLS_TOO_MANY_RECORDS, "too many TLS records under one key"},
    {LEA_R_XTS_BAD_UNIT_SIZE, "the data unit size must be a multiple of 16, up to 16 MiB"},
    {LEA_R_XTS_PARTIAL_UNIT, "partial data unit: the input must be one or more whole units"},
    {LEA_R_STREAM_UNIT_IS_FIXED, "the stream cipher's data unit size is fixed: use LEA-n-XTS"},
    {LEA_R_CTS_TOO_SHORT, "CTS needs at least 16 bytes"},
    {LEA_R_CTS_SECOND_UPDATE, "CTS takes the whole message in one update"},
    {LEA_R_CTS_BAD_MODE, "cts_mode must be the string CS1, CS2 or CS3"},
    {LEA_R_SELF_TEST_FAILED, "self-test failed, so the provider serves nothing"},
    {LEA_R_CCM_TEXT_TOO_LONG, "message too long for CCM with this IV length: use a shorter IV"},
    {LEA_R_CCM_OUT_OF_ORDER,
     "CCM takes the length, then all the AAD, then all the data, in one update each"},
    {LEA_R_CCM_WRONG_LENGTH, "the data does not have the length that was given for it"},
    {LEA_R_CCM_BAD_TAG_LENGTH,
     "invalid tag length: CCM takes 4, 6, ... or 16 bytes, set before the message"},
    {LEA_R_CCM_NO_TAG, "tag not set: CCM decryption needs it before the data"},
    {LEA_R_CCM_TAG_NOT_READY, "the CCM tag can be read only once, after encrypting the data"},
    {LEA_R_NO_TLS_RECORDS, "only GCM and CCM process TLS records"},
    {LEA_R_STREAM_HAS_NO_TAG, "the stream is too short to have a tag, so it has been cut"},
    {LEA_R_WRAP_BAD_LENGTH, "invalid length for key wrap"},
    {LEA_R_WRAP_SECOND_UPDATE, "key wrap takes the whole key in one update"},
    {LEA_R_UNWRAP_FAILED,
     "the key can't be unwrapped: it is damaged, or the wrapping key or IV is wrong"},
    {LEA_R_SIV_TOO_MUCH, "too much for SIV: its limits are 126 pieces of AAD and 32 GiB of data"},
    {LEA_R_SIV_OUT_OF_ORDER, "SIV takes the AAD and any tag, and then all the data in one update"},
    {LEA_R_SIV_NO_TAG, "tag not set: SIV decryption needs it before the data"},
    {LEA_R_BAD_BATCH_SIZE, "a batch has 1 to 32 messages, the same number in each call"},
    {LEA_R_NO_BATCH, "no batch is open: begin one with a pipeline init that has IVs"},
    {LEA_R_IN_BATCH,
     "the context is set up for batches: use the pipeline calls, or an ordinary init"},
    {LEA_R_UNITS_IN_BATCH, "data units can't be in a batch"},
    {LEA_R_BAD_UNIT_IVS, "the data units' IVs must be 16 bytes each, 1 to 65536 of them"},
    {LEA_R_TOO_FEW_UNIT_IVS, "there are more data units than unused IVs"},
    {LEA_R_ENC_SAME_FILE, "enc would destroy its input: give -out another file"},
    {LEA_R_ENC_NO_SALT, "every file would get the same keystream: remove -nosalt"},
    {LEA_R_ENC_BAD_IV, "enc would cut or pad the IV: give -iv the right number of hex digits"},
    {LEA_R_TAG_TOO_SHORT, "the tag is too short to be safe: use 16 bytes, or lower min-tag-length"},
    {LEA_R_CCM_NO_IV_LENGTH, "CCM needs the IV's length: set ivlen, and then give the IV"},
    {LEA_R_KEY_ZERO_HALF, "the second half of the key is all zeros, as if the key were too short"},
    {LEA_R_WRAP_PAD_IN_PEM, "a key file under WRAP-PAD could not be read again: use CBC"},
    {LEA_R_TAG_NOT_APPROVED, "the approved module takes only tags of 14 bytes or more"},
    {0, NULL},
};

int lea_raise(const struct lea_provider *provider, const char *file, int line, const char *function,
              enum lea_reason reason, const char *format, ...)
{
    va_list details;

    va_start(details, format);
    provider->core.new_error(provider->handle);
    provider->core.set_error_debug(provider->handle, file, line, function);
    provider->core.vset_error(provider->handle, (uint32_t)reason, format, details);
    va_end(details);
    return 0;
}

void lea_raise_failed_test(const struct lea_provider *provider, const char *test)
{
    LEA_FAIL_WITH(provider, LEA_R_SELF_TEST_FAILED, "wrong answer from %s, backend=%s ghash=%s",
                  test, provider->backend->name, provider->ghash->kernels);
}
