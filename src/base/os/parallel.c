/* Starts helpers for the time of one loop. Each takes the next share until none is left. */
#include "base/os/parallel.h"

#include "base/os/helper_thread.h"
#include "base/os/os.h"

/* Starting and joining a thread takes about as long as a share. */
enum { SHARES_PER_WORKER = 4, HELPER_STACK_BYTES = 512 * 1024 };

typedef struct Loop {
  uint32_t count, share_length;
  void (*work)(void *context, Share share);
  void *context;
  bool has_helpers;
  _Atomic uint32_t next_share;
  _Atomic int next_worker;
} Loop;

/* In a loop that has helpers, where those of an inner loop would find no free processor. */
static _Thread_local bool is_working;

static void *take_shares(void *argument) {
  Loop *loop = argument;
  bool was_working = is_working;
  is_working |= loop->has_helpers;
  Share share = {.worker = loop->next_worker++};
  while ((share.number = loop->next_share++) <
         parallel_share_count(loop->count, loop->share_length)) {
    share.first = share.number * loop->share_length;
    share.end = MIN(share.first + loop->share_length, loop->count);
    loop->work(loop->context, share);
  }
  is_working = was_working;
  return NULL;
}

void parallel_for(uint32_t count, uint32_t share_length, void (*work)(void *context, Share share),
                  void *context) {
  Loop loop = {.count = count, .share_length = share_length, .work = work, .context = context};
  int wanted = is_working ? 1 : (int)parallel_share_count(count, share_length) / SHARES_PER_WORKER;
  if (wanted > 1) wanted = MIN(wanted, MIN(os_cpu_count(), (int)MAX_PARALLEL_WORKERS));
  loop.has_helpers = wanted > 1;
  pthread_t helpers[MAX_PARALLEL_WORKERS];
  int started = 0;
  while (started + 1 < wanted &&
         helper_thread_start(take_shares, &loop, HELPER_STACK_BYTES, &helpers[started]))
    started++;
  take_shares(&loop);
  while (started > 0) pthread_join(helpers[--started], NULL);
}
