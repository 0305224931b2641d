/* A second reading of OpenSSL's default config file, which loads nothing that it names. */
#ifndef LEA_CONFIG_FILE_H
#define LEA_CONFIG_FILE_H

#include "host/libcrypto.h"

enum lea_config_answer {
    LEA_CONFIG_NO,
    LEA_CONFIG_YES,
    LEA_CONFIG_UNKNOWN, /* it is malformed, or can be read only once */
};

/* Whether any provider's section has a setting of that name. It may leave errors on the queue. */
enum lea_config_answer lea_config_gives_a_provider(const struct lea_host *host,
                                                   const char *setting);

#endif
