#include "range_lock.h"

#include <pthread.h>
#include <stddef.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t released = PTHREAD_COND_INITIALIZER;
static struct lea_range *latest; /* held and waiting ranges: at most one for each thread */

static bool must_wait(const struct lea_range *range)
{
    for (const struct lea_range *other = range->earlier; other != NULL; other = other->earlier) {
        if ((range->writing || other->writing) && range->start < other->end &&
            other->start < range->end)
            return true;
    }
    return false;
}

void lea_range_lock(struct lea_range *range)
{
    pthread_mutex_lock(&mutex);
    range->earlier = latest;
    latest = range;
    while (must_wait(range))
        pthread_cond_wait(&released, &mutex);
    pthread_mutex_unlock(&mutex);
}

void lea_range_unlock(struct lea_range *range)
{
    struct lea_range **link = &latest;

    pthread_mutex_lock(&mutex);
    while (*link != range)
        link = &(*link)->earlier;
    *link = range->earlier;
    pthread_cond_broadcast(&released);
    pthread_mutex_unlock(&mutex);
}
