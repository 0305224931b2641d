/* LEA-n-GCM on a batch of messages. */
#ifndef LEA_GCM_PIPELINE_H
#define LEA_GCM_PIPELINE_H

#include "ciphers/pipeline.h"

extern const struct lea_batch_family lea_gcm_batch_family;

/* `pipeline-tag` points to an array with a buffer for each message, and its size is one tag's. */
#define LEA_DESCRIBE_PIPELINE_TAG OSSL_PARAM_octet_ptr(LEA_CIPHER_PARAM_PIPELINE_TAG, NULL, 0)
enum lea_reason lea_gcm_get_batch_tags(struct lea_context *context, OSSL_PARAM *param);
enum lea_reason lea_gcm_set_batch_tags(struct lea_context *context, const OSSL_PARAM *param);

#endif
