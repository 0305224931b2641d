/*
 * ccm_aad_length SIZE: prints the first block of AAD, of that many zeros, as CCM authenticates it.
 * Gigabytes would take long, so a stand-in for the MAC kernel shows that block and reads no more.
 */
#include <stdio.h>
#include <stdlib.h>

#include "modes/ccm.h"

/* NOLINTBEGIN(readability-non-const-parameter): it has a kernel's type */
static void show_block(const struct lea_key *key, uint8_t mac[LEA_BLOCK_SIZE], const uint8_t *in,
                       size_t blocks)
{
    (void)key, (void)mac, (void)blocks;
    for (size_t i = 0; i < LEA_BLOCK_SIZE; i++)
        printf("%02x", in[i]);
    exit(EXIT_SUCCESS);
}
/* NOLINTEND(readability-non-const-parameter) */

int main(int argc, char **argv)
{
    static const uint8_t zeros[LEA_BLOCK_SIZE];
    static struct lea_ccm ccm;
    struct lea_backend backend = *lea_select_backend(0);

    if (argc != 2)
        return EXIT_FAILURE;
    backend.cbc_mac = show_block;
    lea_ctr_set_key(&ccm.ctr, &backend, zeros, sizeof zeros);
    lea_ccm_start(&ccm, (struct lea_ccm_sizes){.nonce = 12, .tag = 16}, zeros, zeros,
                  (size_t)strtoull(argv[1], NULL, 0));
    return EXIT_FAILURE;
}
