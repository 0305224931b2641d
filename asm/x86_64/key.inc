; SPDX-License-Identifier: Apache-2.0 OR BSD-2-Clause
; struct lea_key, whose offsets core/cipher/key.c pins.

%define ROUND_BYTES 24
%define MERGED_BYTES 12
%define KEY_WORD(round, index) ((round) * ROUND_BYTES + 4 * (index))
%define KEY_MERGED(round, index) (768 + (round) * MERGED_BYTES + 4 * (index))
%define KEY_ROUNDS 1152
