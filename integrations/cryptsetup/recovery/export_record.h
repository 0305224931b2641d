/*
 * A record that a decryption is about to move (export) a device's header to a file. The record is
 * stored under that file's name. It holds a copy of the header, fixed text, and the SHA-256 of the
 * first MiB of the data. The decryption's first step overwrites that MiB.
 */
#ifndef LEA_EXPORT_RECORD_H
#define LEA_EXPORT_RECORD_H

#include <stdbool.h>

/*
 * Writes the record to `file`, atomically and durably. Returns an unused path in the same folder,
 * for cryptsetup to export the header to.
 */
const char *record_export(const char *file, const char *device);

/*
 * Returns false, and changes nothing, unless `file` is such a record. Otherwise it gives the device
 * its header back if it has none, and removes the record and cryptsetup's export. It exits, and
 * keeps the record, if the device's data or keyslots are not those recorded.
 */
bool undo_export(const char *file, const char *device);

#endif
