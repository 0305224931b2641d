/* Why an open volume didn't mount. mount(8) has one message for nearly every cause. */
#ifndef LEA_MOUNT_DIAGNOSIS_H
#define LEA_MOUNT_DIAGNOSIS_H

#include "device.h"
#include "request.h"

/* Reports the cause. It suggests mkfs only if the volume has no data that this could destroy. */
void explain_failed_mount(const struct request *request, const struct device *device);

#endif
