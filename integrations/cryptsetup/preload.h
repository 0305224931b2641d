/* What lea-cryptsetup tells the preload. */
#ifndef LEA_PRELOAD_H
#define LEA_PRELOAD_H

/* If this variable is set, new LUKS2 keyslots may use LEA. The preload unsets it. */
#define ALLOW_LEA_KEYSLOTS_VARIABLE "LEA_PRELOAD_ALLOW_KEYSLOTS"

#endif
