/* SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause */
/* Macros that build the tables of back ends. A kernel's name is lea_<back end>_<operation>. */
#ifndef LEA_BACKENDS_H
#define LEA_BACKENDS_H

#include "cipher/kernels.h"

#define LEA_DECLARE_SERIAL_KERNELS(name)                                                           \
    lea_block_kernel lea_##name##_encrypt_block, lea_##name##_decrypt_block;                       \
    lea_mac_kernel lea_##name##_cbc_mac;                                                           \
    lea_mode_kernel lea_##name##_cbc_encrypt

#define LEA_DECLARE_PARALLEL_KERNELS(name)                                                         \
    lea_ecb_kernel lea_##name##_ecb_encrypt, lea_##name##_ecb_decrypt;                             \
    lea_mode_kernel lea_##name##_ctr32, lea_##name##_cbc_decrypt, lea_##name##_xts_encrypt,        \
        lea_##name##_xts_decrypt;                                                                  \
    lea_lanes_kernel lea_##name##_cbc_encrypt_lanes;                                               \
    lea_sectors_kernel lea_##name##_xts_encrypt_sectors, lea_##name##_xts_decrypt_sectors

#define LEA_DECLARE_GHASH_KERNELS(name)                                                            \
    lea_ghash_init_kernel lea_##name##_ghash_init;                                                 \
    lea_ghash_kernel lea_##name##_ghash_update

/* A row of lea_backends. */
#define LEA_BACKEND(parallel, serial, features)                                                    \
    LEA_NAMED_BACKEND(#parallel, parallel, serial, features)
#define LEA_NAMED_BACKEND(label, parallel, serial, features)                                       \
    {                                                                                              \
        .name = (label), .needs = (features), .encrypt_block = lea_##serial##_encrypt_block,       \
        .decrypt_block = lea_##serial##_decrypt_block, .cbc_mac = lea_##serial##_cbc_mac,          \
        .cbc_encrypt = lea_##serial##_cbc_encrypt, .ecb_encrypt = lea_##parallel##_ecb_encrypt,    \
        .ecb_decrypt = lea_##parallel##_ecb_decrypt, .ctr32 = lea_##parallel##_ctr32,              \
        .cbc_decrypt = lea_##parallel##_cbc_decrypt, .xts_encrypt = lea_##parallel##_xts_encrypt,  \
        .xts_decrypt = lea_##parallel##_xts_decrypt,                                               \
        .cbc_encrypt_lanes = lea_##parallel##_cbc_encrypt_lanes,                                   \
        .xts_encrypt_sectors = lea_##parallel##_xts_encrypt_sectors,                               \
        .xts_decrypt_sectors = lea_##parallel##_xts_decrypt_sectors,                               \
    }

/* A row of lea_ghashes. */
#define LEA_GHASH(label, prefix, features)                                                         \
    {                                                                                              \
        .name = (label), .kernels = #prefix, .needs = (features),                                  \
        .init = lea_##prefix##_ghash_init, .update = lea_##prefix##_ghash_update,                  \
    }

LEA_DECLARE_SERIAL_KERNELS(portable);
LEA_DECLARE_PARALLEL_KERNELS(portable);
LEA_DECLARE_GHASH_KERNELS(portable);
LEA_DECLARE_PARALLEL_KERNELS(vector128);
LEA_DECLARE_PARALLEL_KERNELS(vector256);

#endif
