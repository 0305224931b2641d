; SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
; ECB, both ways.

%macro ECB_PASS 2                       ; groups, ENCRYPT or DECRYPT
    LOAD_GROUPS %1
    %2 %1
    STORE_GROUPS %1
%endmacro

BEGIN_KERNEL ecb_encrypt, 4, 0
    RUN_PASSES ECB_PASS, ENCRYPT
END_KERNEL

BEGIN_KERNEL ecb_decrypt, 4, WIDE_ALIGNMENT
    %ifdef WIDE_GROUPS
        RUN_WIDE_PASSES STORE_GROUPS
    %endif
    RUN_PASSES ECB_PASS, DECRYPT
END_KERNEL
