#include "host/config_file.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define DEEPEST_INCLUDE 4

struct search {
    const struct lea_host *host;
    CONF *config;
    const char *wanted;
};

typedef enum lea_config_answer line_test(const struct search *search, const CONF_VALUE *line);

/* The first answer that isn't no. What a missing section was meant to say is unknown. */
static enum lea_config_answer any_line(const struct search *search, const char *section,
                                       line_test *test)
{
    const struct lea_host *host = search->host;
    const OPENSSL_STACK *lines =
        (const OPENSSL_STACK *)host->NCONF_get_section(search->config, section);
    enum lea_config_answer answer = LEA_CONFIG_NO;

    if (lines == NULL)
        return LEA_CONFIG_UNKNOWN;
    for (int i = 0; answer == LEA_CONFIG_NO && i < host->OPENSSL_sk_num(lines); i++)
        answer = test(search, host->OPENSSL_sk_value(lines, i));
    return answer;
}

/* OpenSSL ignores a name up to its first dot. */
static enum lea_config_answer is_wanted(const struct search *search, const CONF_VALUE *setting)
{
    const char *dot = strchr(setting->name, '.');

    return strcmp(dot == NULL ? setting->name : dot + 1, search->wanted) == 0 ? LEA_CONFIG_YES
                                                                              : LEA_CONFIG_NO;
}

static enum lea_config_answer search_provider(const struct search *search,
                                              const CONF_VALUE *provider)
{
    return any_line(search, provider->value, is_wanted);
}

/* OpenSSL ignores a module's name from its last dot, and accepts any abbreviation of the rest. */
static enum lea_config_answer search_module(const struct search *search, const CONF_VALUE *module)
{
    const char *dot = strrchr(module->name, '.');
    const size_t length = dot == NULL ? strlen(module->name) : (size_t)(dot - module->name);

    if (strncmp("providers", module->name, length) != 0)
        return LEA_CONFIG_NO;
    return any_line(search, module->value, search_provider);
}

/* A pipe would now be empty and a FIFO would hang, here or in what the file includes. */
static bool can_be_read_again(const char *path, int depth) // NOLINT(misc-no-recursion)
{
    struct stat status;
    char line[1024], included[sizeof line];

    if (stat(path, &status) != 0)
        return depth == 0; /* no config at all, or a name that only OpenSSL can resolve */
    if (!S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) || strcmp(path, "/dev/null") == 0;

    FILE *file = depth < DEEPEST_INCLUDE ? fopen(path, "r") : NULL;
    bool can = file != NULL;

    while (can && fgets(line, sizeof line, file) != NULL)
        if (sscanf(line, " .include%*[ \t=]%1023[^ \t\r\n#]", included) == 1)
            can = can_be_read_again(included, depth + 1);
    return (file == NULL || fclose(file) == 0) && can;
}

static enum lea_config_answer search_file(const struct search *search, const char *path)
{
    const struct lea_host *host = search->host;

    if (host->NCONF_load(search->config, path, NULL) <= 0) {
        const unsigned long error = host->ERR_peek_last_error();
        const bool is_absent =
            ERR_GET_LIB(error) == ERR_LIB_CONF && ERR_GET_REASON(error) == CONF_R_NO_SUCH_FILE;

        return is_absent ? LEA_CONFIG_NO : LEA_CONFIG_UNKNOWN;
    }
    const char *modules = host->NCONF_get_string(search->config, NULL, "openssl_conf");
    return modules == NULL ? LEA_CONFIG_NO : any_line(search, modules, search_module);
}

enum lea_config_answer lea_config_gives_a_provider(const struct lea_host *host, const char *setting)
{
    char *path = host->CONF_get1_default_config_file();
    const struct search search = {host, host->NCONF_new_ex(host->libctx, NULL), setting};
    enum lea_config_answer answer = LEA_CONFIG_UNKNOWN;

    if (path != NULL && search.config != NULL && can_be_read_again(path, 0))
        answer = search_file(&search, path);
    host->NCONF_free(search.config);
    host->CRYPTO_free(path, "", 0);
    return answer;
}
