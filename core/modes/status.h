/* Every way in which a mode can fail. */
#ifndef LEA_STATUS_H
#define LEA_STATUS_H

#define LEA_FAILURES(X)                                                                            \
    X(OUTPUT_TOO_SMALL)                                                                            \
    X(PARTIAL_BLOCK)                                                                               \
    X(BAD_PADDING)                                                                                 \
    X(XTS_TOO_SHORT)                                                                               \
    X(XTS_TOO_LONG)                                                                                \
    X(XTS_EQUAL_HALVES)                                                                            \
    X(XTS_ZERO_HALF)                                                                               \
    X(XTS_PARTIAL_UNIT)                                                                            \
    X(STREAM_ENDED)                                                                                \
    X(CTS_TOO_SHORT)                                                                               \
    X(AAD_AFTER_TEXT)                                                                              \
    X(AAD_TOO_LONG)                                                                                \
    X(TEXT_TOO_LONG)                                                                               \
    X(BAD_TAG_LENGTH)                                                                              \
    X(STREAM_HAS_NO_TAG)                                                                           \
    X(UNWRAP_FAILED)                                                                               \
    X(SIV_TOO_MUCH)                                                                                \
    X(TAG_MISMATCH)

#define LEA_NAME_FAILURE(name) LEA_##name,

enum lea_status {
    LEA_OK,
    LEA_FAILURES(LEA_NAME_FAILURE)
};

#endif
