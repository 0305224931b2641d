#include "cpu/cpu.h"

enum {
    NOT_A_DIGIT = 16
};

static unsigned digit_value(char character)
{
    if (character >= '0' && character <= '9')
        return (unsigned)(character - '0');
    if (character >= 'a' && character <= 'f')
        return (unsigned)(character - 'a') + 10;
    if (character >= 'A' && character <= 'F')
        return (unsigned)(character - 'A') + 10;
    return NOT_A_DIGIT;
}

uint64_t lea_parse_number(const char *text)
{
    unsigned base = text[0] == '0' ? 8 : 10;
    uint64_t number = 0;

    if (text[0] == '0' && (text[1] == 'x' || text[1] == 'X')) {
        base = 16;
        text += 2;
    }
    for (; digit_value(*text) < base; text++)
        number = number * base + digit_value(*text);
    return number;
}
