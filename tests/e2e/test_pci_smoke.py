"""The one test of PCI ports that is not slow: bind to vfio-pci, forward, and restore."""
import pytest
from pci_bench import POOL, assert_all_return, driver, opened, pci
from pci_bench import boot, unchanged  # noqa: F401 (fixtures)
from pci_guest import VIRTIO, VIRTIO_MACS

pytestmark = pytest.mark.once


def test_a_pci_port_is_bound_on_its_node_and_measures(guest):
    generator, reply = opened(guest, pci(VIRTIO))
    assert [driver(guest, address) for address in VIRTIO] == ["vfio-pci"] * 2
    assert reply["ports"] == [
        {"mac": mac, "speed_mbps": None, "numa_node": 1, "driver": "net_virtio", "pause": None,
         "offloads": [], "queues": 1, "promiscuous": False} for mac in VIRTIO_MACS]
    assert (reply["cpus"], reply["warnings"]) == ([2], [])  # the node's isolated CPU
    pages = str(reply["huge_megabytes"] // 2)
    assert [guest("cat " + POOL.format(node, which)) for node, which in
            ((0, "nr"), (1, "nr"), (1, "surplus"))] == ["0", pages, pages]
    assert_all_return(generator)
    assert_all_return(generator, family=6)
    assert_all_return(generator, frame_bytes=1518, destination="252.97.48.77",
                      own_addresses=[None, "252.97.48.77"])
    generator.end()
    assert driver(guest, VIRTIO[0]) == "virtio-pci"
