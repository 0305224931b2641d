/* Stops `openssl enc` from destroying its input or repeating a keystream with an LEA cipher. */
#ifndef LEA_ENC_GUARD_H
#define LEA_ENC_GUARD_H

#include "instance.h"

/*
 * Makes `provider` withhold its ciphers, and queue the reason, if this process is an `openssl enc`
 * with a fatal mistake on its command line. `enc` looks its cipher up before it opens its output,
 * so it fails while every file is still whole.
 * Other providers' ciphers are unaffected. It also stops a key command that is given WRAP-PAD.
 */
void lea_host_guard_enc(struct lea_provider *provider);

#endif
