/*
 * A regular file that appears under its name complete and synced, or not at all. A process makes
 * only one. Each function exits if it fails.
 */
#ifndef LEA_FILE_NEW_FILE_H
#define LEA_FILE_NEW_FILE_H

#include <stdbool.h>

/* Returns the descriptor of an empty file in the folder of `path`, which only its owner can read.
 */
int begin_new_file(const char *path);

/* Syncs the file and names it `path`. Unless `may_replace`, a file of that name is an error. */
void publish_new_file(int fd, const char *path, bool may_replace);

#endif
