#include "modes/ctr_batch.h"

#include "cipher/constant_time.h"
#include "modes/buffers.h"
#include "modes/counter.h"

/* Text, from the start of a block, that waits for its keystream. */
struct job {
    struct lea_ctr_message *message; /* NULL for the extra blocks, which have no input */
    uint8_t *out;
    const uint8_t *in;
    size_t size;
};

struct pool {
    /* Each job's counters in turn, and then its keystream. */
    _Alignas(64) uint8_t blocks[LEA_POOL_SIZE];
    struct job jobs[LEA_BATCH_MAX_MESSAGES + 1];
};

static void skip(struct job *job, size_t size)
{
    job->out += size;
    job->in += size;
    job->size -= size;
}

/* Does what needs no pool: the end of a block that was begun, and the bulk of a long piece. */
static void crypt_unpooled(struct job *job, const struct lea_backend *backend,
                           const struct lea_key *key, bool carries)
{
    struct lea_ctr_message *message = job->message;
    const size_t offset = message->offset;

    message->offset = (offset + job->size) % LEA_BLOCK_SIZE;
    if (offset != 0) {
        const size_t head = lea_min(job->size, LEA_BLOCK_SIZE - offset);

        lea_xor_bytes(job->out, job->in, message->keystream + offset, head);
        skip(job, head);
    }
    if (job->size >= LEA_UNPOOLED_SIZE) {
        const size_t blocks = job->size / LEA_BLOCK_SIZE;

        if (carries)
            lea_ctr128(backend, key, job->out, job->in, blocks, message->counter);
        else
            backend->ctr32(key, job->out, job->in, blocks, message->counter);
        skip(job, blocks * LEA_BLOCK_SIZE);
    }
}

/* Writes the next `size` bytes of counter blocks. */
static LEA_NOINLINE_IF_TIGHT void count_blocks(uint8_t *blocks, size_t size,
                                               uint8_t counter[LEA_BLOCK_SIZE], bool carries)
{
    uint32_t count = lea_load_be32(counter + LEA_COUNT_OFFSET);

    if (carries && count > UINT32_MAX - size / LEA_BLOCK_SIZE) {
        for (size_t at = 0; at < size; at += LEA_BLOCK_SIZE) {
            lea_copy_block(blocks + at, counter);
            lea_increment(counter, LEA_BLOCK_SIZE);
        }
        return;
    }
    /* A compiler could otherwise end the loop by comparing the count. */
    for (size_t at = 0; at < size; at += LEA_BLOCK_SIZE, count = lea_opaque(count + 1)) {
        lea_copy_block(blocks + at, counter);
        lea_store_be32(blocks + at + LEA_COUNT_OFFSET, count);
    }
    lea_store_be32(counter + LEA_COUNT_OFFSET, count);
    if (LEA_32_BIT)
        lea_clear_registers();
}

static LEA_NOINLINE_IF_TIGHT void keep_keystream(struct lea_ctr_message *message,
                                                 const uint8_t *block)
{
    lea_copy_block(message->keystream, block);
    if (LEA_32_BIT)
        lea_clear_registers();
}

static void finish_jobs(struct pool *pool, size_t count, size_t used,
                        const struct lea_backend *backend, const struct lea_key *key)
{
    const uint8_t *keystream = pool->blocks;

    if (count == 0)
        return;
    lea_crypt_pool(backend, key, true, pool->blocks, used);
    for (const struct job *job = pool->jobs; job < pool->jobs + count; job++) {
        const size_t size = job->size;

        if (job->message == NULL) {
            lea_copy_secret(job->out, keystream, size);
            keystream += size;
            continue;
        }
        lea_xor_bytes(job->out, job->in, keystream, size);
        keystream += lea_round_up_to_blocks(size);
        if (size % LEA_BLOCK_SIZE != 0)
            keep_keystream(job->message, keystream - LEA_BLOCK_SIZE);
    }
    lea_wipe(pool->blocks, used);
}

void lea_ctr_batch_crypt(struct lea_ctr_batch *batch, const struct lea_backend *backend,
                         const struct lea_key *key, const struct lea_pieces *pieces, uint8_t *extra,
                         size_t extra_size)
{
    const struct lea_pieces given = *pieces;
    const bool carries = batch->carries;
    struct pool pool;
    size_t count = 0;
    size_t used = extra_size;

    if (extra_size != 0) {
        lea_copy_blocks(pool.blocks, extra, extra_size);
        pool.jobs[count++] = (struct job){.out = extra, .size = extra_size};
    }
    for (size_t i = 0; i < given.count; i++) {
        struct job job = {&batch->messages[i], given.out[i], given.in[i], given.size[i]};

        given.written[i] = job.size;
        if (job.size == 0)
            continue;
        job.in = lea_resolve_overlap(job.out, job.in, job.size);
        crypt_unpooled(&job, backend, key, carries);
        if (job.size == 0)
            continue;

        const size_t padded = lea_round_up_to_blocks(job.size);

        if (padded > sizeof pool.blocks - used) {
            finish_jobs(&pool, count, used, backend, key);
            count = used = 0;
        }
        count_blocks(pool.blocks + used, padded, job.message->counter, carries);
        used += padded;
        pool.jobs[count++] = job;
    }
    finish_jobs(&pool, count, used, backend, key);
}
