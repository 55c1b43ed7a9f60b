/* Preloaded into testpmd and fwdlab-gen alike, this makes each port copy every frame that it is
 * given to send. The null port's own copy=1 would make testpmd receive frames too. */
#include <dlfcn.h>
#include <errno.h>

#include <rte_ethdev.h>

static uint16_t read_frames(uint16_t port, uint16_t queue, struct rte_mbuf **frames, uint16_t count,
                            void *copy)
{
    (void)port, (void)queue;
    for (uint16_t i = 0; i < count; i++)
        memcpy(copy, rte_pktmbuf_mtod(frames[i], void *), frames[i]->data_len);
    return count;
}

int rte_eth_dev_start(uint16_t port_id)
{
    static uint8_t copy[UINT16_MAX] __rte_cache_aligned;
    int (*start)(uint16_t) = dlsym(RTLD_NEXT, __func__);
    return rte_eth_add_tx_callback(port_id, 0, read_frames, copy) ? start(port_id) : -ENOTSUP;
}
