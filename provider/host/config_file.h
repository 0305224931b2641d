/* Reads OpenSSL's default config file again, without loading anything that the file names. */
#ifndef LEA_CONFIG_FILE_H
#define LEA_CONFIG_FILE_H

#include "host/libcrypto.h"

enum lea_config_answer {
    LEA_CONFIG_NO,
    LEA_CONFIG_YES,
    LEA_CONFIG_UNKNOWN, /* the file is malformed, or can be read only once */
};

/*
 * Returns whether any provider's section contains `setting`. May leave errors on OpenSSL's error
 * queue.
 */
enum lea_config_answer lea_config_gives_a_provider(const struct lea_host *host,
                                                   const char *setting);

#endif
