#define ALLOW_EXPERIMENTAL_API /* as rte_dev_dma_map() has been since 19.05 */
#include "foreign_memory.h"

#include <rte_dev.h>
#include <rte_memory.h>

#include "common/memory.h"

static struct {
    struct attachment memory;
    struct rte_device *device; /* NULL if it was refused */
} offered;

bool foreign_memory_offer(const struct port *port, struct attachment memory)
{
    struct rte_eth_dev_info info;
    if (!port_uses_dma(port) || offered.memory.data)
        return !port_uses_dma(port) || offered.device;
    offered.memory = memory;
    if (rte_eal_iova_mode() == RTE_IOVA_VA && rte_eth_dev_info_get(port->id, &info) == 0 &&
        rte_extmem_register(memory.data, memory.bytes, NULL, 0, HUGE_PAGE_BYTES) == 0 &&
        rte_dev_dma_map(info.device, memory.data, FOREIGN_IOVA, memory.bytes) == 0)
        offered.device = info.device;
    return offered.device;
}

void foreign_memory_withdraw(void)
{
    const struct attachment memory = offered.memory;
    if (offered.device)
        rte_dev_dma_unmap(offered.device, memory.data, FOREIGN_IOVA, memory.bytes);
    if (memory.data)
        rte_extmem_unregister(memory.data, memory.bytes);
    memset(&offered, 0, sizeof offered);
}
