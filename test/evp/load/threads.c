/*
 * Threads run every cipher in two shared library contexts and in ones that they load meanwhile,
 * while they rerun the self-test. Each result must be what one thread alone gets.
 */
#define _POSIX_C_SOURCE 200809L

#include <pthread.h>

#include "harness.h"

enum {
    THREADS = 16,
    SHARED_LIBRARIES = 2,
    ROUNDS = 3
};

static struct library shared[SHARED_LIBRARIES];
static pthread_barrier_t all_started;

static struct worker {
    pthread_t thread;
    size_t number;
    struct message expected[MAX_CIPHERS];
} workers[THREADS];

static void use(const struct library *library, const struct worker *worker)
{
    for (size_t i = 0; i < library->cipher_count; i++) {
        struct message sealed;

        EXPECT(round_trip(library->ciphers[i], worker->number, &sealed));
        EXPECT(memcmp(&sealed, &worker->expected[i], sizeof sealed) == 0);
        provoke_error(library->ciphers[i]);
        EXPECT(failed_with("invalid key length"));
        if (i % THREADS == worker->number)
            EXPECT(OSSL_PROVIDER_self_test(library->provider));
    }
}

static void *work(void *argument)
{
    const struct worker *worker = argument;

    pthread_barrier_wait(&all_started);
    for (size_t round = 0; round < ROUNDS; round++) {
        struct library own;

        use(&shared[(worker->number + round) % SHARED_LIBRARIES], worker);
        EXPECT(open_library(&own));
        use(&own, worker);
        close_library(&own);
    }
    return NULL;
}

int main(void)
{
    for (size_t i = 0; i < SHARED_LIBRARIES; i++)
        EXPECT(open_library(&shared[i]));
    EXPECT(pthread_barrier_init(&all_started, NULL, THREADS) == 0);
    for (size_t number = 0; number < THREADS; number++) {
        struct worker *worker = &workers[number];

        worker->number = number;
        for (size_t i = 0; i < shared->cipher_count; i++)
            EXPECT(round_trip(shared->ciphers[i], number, &worker->expected[i]));
        EXPECT(pthread_create(&worker->thread, NULL, work, worker) == 0);
    }
    for (size_t number = 0; number < THREADS; number++)
        EXPECT(pthread_join(workers[number].thread, NULL) == 0);
    for (size_t i = 0; i < SHARED_LIBRARIES; i++)
        close_library(&shared[i]);
    return 0;
}
