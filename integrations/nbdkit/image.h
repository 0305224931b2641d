/* The local file or block device behind the plugin, held against other users. */
#ifndef LEA_IMAGE_H
#define LEA_IMAGE_H

#include <stdbool.h>
#include <stdint.h>

/* Enough for the binary header of LUKS1 or LUKS2, and no more than a header's smallest size. */
#define LEA_IMAGE_START_SIZE 1024

struct lea_image {
    char *path; /* absolute, and NULL while the image is closed */
    int lock;
    int file;  /* read-only */
    int claim; /* on a block device, which keeps the kernel from mapping it; otherwise -1 */
    bool busy; /* it failed to open because someone else holds it */
    uint64_t size;
    uint8_t start[LEA_IMAGE_START_SIZE]; /* padded with zeros */
};

/* Opens and locks the image, or logs why not and returns false. Close the image in either case. */
bool lea_image_open(struct lea_image *image, const char *path);
void lea_image_close(struct lea_image *image);

/* Returns whether the path still leads to the file that was locked. */
bool lea_image_is_in_place(const struct lea_image *image);

#endif
