/* Explains why a passphrase that looks right was rejected. */
#ifndef LEA_PASSPHRASE_ADVICE_H
#define LEA_PASSPHRASE_ADVICE_H

#include <string.h>

/*
 * Returns a sentence, with a leading space, about invisible bytes in the passphrase, or "" if there
 * are none. For a final newline, returns `newline_advice`, since the remedy depends on the tool.
 */
static inline const char *lea_passphrase_advice(const char *bytes, size_t size,
                                                const char *newline_advice)
{
    if (size == 0)
        return "";

    const char first = bytes[0], last = bytes[size - 1];

    if (size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0)
        return " It starts with a byte-order mark: save it as UTF-8 without one.";
    if (size >= 2 && (!memcmp(bytes, "\xff\xfe", 2) || !memcmp(bytes, "\xfe\xff", 2)))
        return " It looks like UTF-16: save it as UTF-8.";
    if (last == '\n')
        return newline_advice;
    if (last == '\r')
        return " It ends with a carriage return, which counts: save it with Unix line endings.";
    if (last == ' ' || last == '\t' || first == ' ' || first == '\t')
        return " It starts or ends with white space, which counts.";
    return "";
}

#endif
