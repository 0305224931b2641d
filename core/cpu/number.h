/* The numbers in OpenSSL's capability variables. */
#ifndef LEA_NUMBER_H
#define LEA_NUMBER_H

#include <stdint.h>

/*
 * Reads a hexadecimal ("0x"), octal ("0") or decimal number, up to the first character that isn't
 * one of its digits. No digits give 0, and too many wrap, as in OpenSSL.
 */
uint64_t lea_parse_number(const char *text);

#endif
