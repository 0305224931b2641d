/*
 * The record that a decryption is about to move a device's header to a file. It lies under that
 * file's name, and is a copy of the header followed by a trailer: fixed text, and the SHA-256 of
 * the first MiB of the data. The decryption's first step overwrites that data.
 */
#ifndef LEA_EXPORT_RECORD_H
#define LEA_EXPORT_RECORD_H

#include <stdbool.h>

/* Creates `file` whole and durably. Returns an unused name beside it, for cryptsetup's export. */
const char *record_export(const char *file, const char *device);

/*
 * Returns false, and changes nothing, unless `file` is such a record. Otherwise it gives the device
 * its header back if it has none, and removes the record and cryptsetup's export. It exits, and
 * keeps the record, if the device's data or keyslots are not those recorded.
 */
bool undo_export(const char *file, const char *device);

#endif
