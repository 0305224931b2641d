#include "host/name_table.h"

#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/objects.h>
#include <openssl/params.h>
#include <stdlib.h>
#include <string.h>

#include "base/instance.h"

#define TABLE_FUNCTIONS(X)                                                                         \
    X(ASN1_OBJECT_create)                                                                          \
    X(ASN1_OBJECT_free)                                                                            \
    X(ERR_pop_to_mark)                                                                             \
    X(ERR_set_mark)                                                                                \
    X(EVP_CIPHER_get0_provider)                                                                    \
    X(EVP_CIPHER_get_block_size)                                                                   \
    X(EVP_CIPHER_get_flags)                                                                        \
    X(EVP_CIPHER_get_iv_length)                                                                    \
    X(EVP_CIPHER_get_key_length)                                                                   \
    X(EVP_CIPHER_get_nid)                                                                          \
    X(EVP_aes_256_gcm)                                                                             \
    X(OBJ_NAME_add)                                                                                \
    X(OBJ_NAME_get)                                                                                \
    X(OBJ_add_object)                                                                              \
    X(OBJ_create)                                                                                  \
    X(OBJ_ln2nid)                                                                                  \
    X(OBJ_new_nid)                                                                                 \
    X(OBJ_sn2nid)                                                                                  \
    X(OBJ_txt2nid)                                                                                 \
    X(OPENSSL_init_crypto)                                                                         \
    X(OPENSSL_version_major)

struct table {
#define DECLARE(name) __typeof__(name) *(name);
    TABLE_FUNCTIONS(DECLARE)
#undef DECLARE
};

/* How libcrypto's private struct evp_cipher_st begins, from 3.0 to 4.0. */
struct cipher_head {
    int nid;
    int block_size;
    int key_length;
    int iv_length;
    unsigned long flags;
    int origin;
};

/*
 * The origin of a constant such as EVP_aes_256_gcm(): never freed, and fetched by name at each
 * init.
 */
#define ORIGIN_GLOBAL 1

/*
 * A placeholder for a cipher, like libcrypto's own constant EVP_CIPHERs. Zero-padded to be larger
 * than any version's EVP_CIPHER.
 */
union stub {
    struct cipher_head head;
    unsigned char bytes[512];
};

/* What the table points to, and so is never freed. */
struct entry {
    union stub stub;
    char names[128]; /* in lower case, each with its terminator, and an empty one last */
    struct entry *next;
};

/* Only so that a leak checker can reach them. Several libcryptos may share this module. */
static struct entry *entries;

static bool find_table(struct table *table, lea_function upcall)
{
    size_t missing = 0;

#define FIND(name)                                                                                 \
    table->name = (__typeof__(name) *)lea_os_find_function(upcall, #name);                         \
    missing += table->name == NULL;
    TABLE_FUNCTIONS(FIND)
#undef FIND
    return missing == 0;
}

static bool getters_agree(const struct table *table, const void *cipher)
{
    struct cipher_head head;

    memcpy(&head, cipher, sizeof head);
    return table->EVP_CIPHER_get_nid(cipher) == head.nid &&
           table->EVP_CIPHER_get_block_size(cipher) == head.block_size &&
           table->EVP_CIPHER_get_key_length(cipher) == head.key_length &&
           table->EVP_CIPHER_get_iv_length(cipher) == head.iv_length &&
           table->EVP_CIPHER_get_flags(cipher) == head.flags &&
           table->EVP_CIPHER_get0_provider(cipher) == NULL && head.origin == ORIGIN_GLOBAL;
}

static bool layout_is_known(const struct table *table)
{
    static const union stub sample = {{2, 3, 4, 5, 6, ORIGIN_GLOBAL}};
    const EVP_CIPHER *built_in = table->EVP_aes_256_gcm();

    return built_in != NULL && getters_agree(table, built_in) && getters_agree(table, &sample);
}

static bool describe(struct cipher_head *head, const OSSL_DISPATCH *functions)
{
    int mode = 0, aead = 0, custom_iv = 0, cts = 0;
    OSSL_PARAM request[] = {
        OSSL_PARAM_int(OSSL_CIPHER_PARAM_BLOCK_SIZE, &head->block_size),
        OSSL_PARAM_int(OSSL_CIPHER_PARAM_KEYLEN, &head->key_length),
        OSSL_PARAM_int(OSSL_CIPHER_PARAM_IVLEN, &head->iv_length),
        OSSL_PARAM_int(OSSL_CIPHER_PARAM_MODE, &mode),
        OSSL_PARAM_int(OSSL_CIPHER_PARAM_AEAD, &aead),
        OSSL_PARAM_int(OSSL_CIPHER_PARAM_CUSTOM_IV, &custom_iv),
        OSSL_PARAM_int(OSSL_CIPHER_PARAM_CTS, &cts),
        OSSL_PARAM_END,
    };

    if (!OSSL_FUNC_cipher_get_params(lea_find_function(functions, OSSL_FUNC_CIPHER_GET_PARAMS))(
            request))
        return false;
    /* As a fetch reports them: it adds CUSTOM_CIPHER wherever EVP_Cipher is offered. */
    head->flags = (unsigned long)mode | EVP_CIPH_FLAG_CUSTOM_CIPHER |
                  (aead ? EVP_CIPH_FLAG_AEAD_CIPHER : 0UL) |
                  (custom_iv ? EVP_CIPH_CUSTOM_IV : 0UL) | (cts ? EVP_CIPH_FLAG_CTS : 0UL);
    head->origin = ORIGIN_GLOBAL;
    return true;
}

/* Not by tolower, which follows the locale. `entry` starts as all zero. */
static bool split_names(struct entry *entry, const char *names)
{
    if (strlen(names) + 2 > sizeof entry->names)
        return false;
    for (size_t i = 0; names[i] != '\0'; i++) {
        if (names[i] >= 'A' && names[i] <= 'Z')
            entry->names[i] = (char)(names[i] - 'A' + 'a');
        else if (names[i] != ':')
            entry->names[i] = names[i];
    }
    return true;
}

static const char *next_name(const char *name)
{
    return name + strlen(name) + 1;
}

static bool is_oid(const char *name)
{
    return *name >= '0' && *name <= '9';
}

static const char *find_oid(const struct entry *entry)
{
    for (const char *name = entry->names; *name != '\0'; name = next_name(name))
        if (is_oid(name))
            return name;
    return NULL;
}

/* OBJ_create needs an OID on 3.0. */
static int create_without_oid(const struct table *table, const char *short_name,
                              const char *long_name)
{
    ASN1_OBJECT *object =
        table->ASN1_OBJECT_create(table->OBJ_new_nid(1), NULL, 0, short_name, long_name);
    const int nid = object == NULL ? NID_undef : table->OBJ_add_object(object);

    table->ASN1_OBJECT_free(object);
    return nid;
}

/* An object that has either name already, from libcrypto or an oid_section, keeps its own OID. */
static int choose_nid(const struct table *table, const struct entry *entry, const char *names)
{
    char short_name[sizeof entry->names] = {0};
    const char *long_name = entry->names;
    const char *oid = find_oid(entry);

    memcpy(short_name, names, strlen(long_name));

    int nid = table->OBJ_sn2nid(short_name);

    if (nid == NID_undef)
        nid = table->OBJ_ln2nid(long_name);
    if (nid == NID_undef)
        return oid != NULL ? table->OBJ_create(oid, short_name, long_name)
                           : create_without_oid(table, short_name, long_name);
    /* CMS finds a cipher by its object's name, so this one lets it read files under our OID. */
    if (oid != NULL && table->OBJ_txt2nid(oid) == NID_undef &&
        table->OBJ_create(oid, oid, oid) == NID_undef)
        return NID_undef;
    return nid;
}

static bool is_taken(const struct table *table, const char *name)
{
    return table->OBJ_NAME_get(name, OBJ_NAME_TYPE_CIPHER_METH) != NULL;
}

static bool publish(const struct table *table, const struct entry *entry)
{
    const int type = OBJ_NAME_TYPE_CIPHER_METH;
    bool added = table->OBJ_NAME_add(entry->names, type, (const char *)&entry->stub);

    for (const char *name = next_name(entry->names); added && *name != '\0'; name = next_name(name))
        if (!is_oid(name) && !is_taken(table, name))
            added = table->OBJ_NAME_add(name, type | OBJ_NAME_ALIAS, entry->names);
    return added;
}

static bool add_cipher(const struct table *table, const OSSL_ALGORITHM *cipher)
{
    struct entry draft;

    memset(&draft, 0, sizeof draft);
    if (!split_names(&draft, cipher->algorithm_names) ||
        !describe(&draft.stub.head, cipher->implementation))
        return false;
    draft.stub.head.nid = choose_nid(table, &draft, cipher->algorithm_names);
    if (draft.stub.head.nid == NID_undef)
        return false;
    if (is_taken(table, draft.names))
        return true;

    struct entry *entry = malloc(sizeof *entry);

    if (entry == NULL)
        return false;
    memcpy(entry, &draft, sizeof draft);
    entry->next = entries;
    entries = entry;
    return publish(table, entry);
}

static bool add_ciphers(const struct table *table, const OSSL_ALGORITHM *ciphers,
                        lea_name_filter *is_wanted)
{
    bool all = true;

    /*
     * Any OBJ call may read the config file, which may load us again: let that happen before we
     * hold the lock. And a libcrypto with an LEA of its own must enter that first.
     */
    (void)table->OBJ_sn2nid("no such object");
    (void)table->OPENSSL_init_crypto(OPENSSL_INIT_ADD_ALL_CIPHERS, NULL);

    lea_os_lock();
    for (; ciphers->algorithm_names != NULL; ciphers++)
        if (is_wanted(ciphers->algorithm_names))
            all &= add_cipher(table, ciphers);
    lea_os_unlock();
    return all;
}

const char *lea_name_table_add(lea_function upcall, const OSSL_ALGORITHM *ciphers,
                               lea_name_filter *is_wanted)
{
    struct table table;

    if (!find_table(&table, upcall))
        return LEA_NAMES_HIDDEN;
    if (table.OPENSSL_version_major() != 3 && table.OPENSSL_version_major() != 4)
        return "off: this OpenSSL is neither 3 nor 4";
    if (!layout_is_known(&table))
        return "off: libcrypto's ciphers have an unknown layout";

    lea_os_stay_loaded(); /* for `entries` */
    table.ERR_set_mark();
    const bool all = add_ciphers(&table, ciphers, is_wanted);
    table.ERR_pop_to_mark();
    return all ? LEA_NAMES_ON : "incomplete: libcrypto refused a name or an OID";
}
