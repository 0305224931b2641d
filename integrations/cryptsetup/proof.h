#ifndef LEA_PROOF_H
#define LEA_PROOF_H

/*
 * Makes `cryptsetup`, with the preload, encrypt a scratch file in memory. Exits unless the result
 * is LEA's ciphertext, with a keyslot that stock cryptsetup can open.
 */
void prove_lea(const char *cryptsetup);

#endif
