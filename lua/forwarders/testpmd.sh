# shellcheck shell=sh
# forward=testpmd: new MAC addresses and no lookup, between two AF_XDP ports. A model for run:FILE.
export LIBXDP_SKIP_DISPATCHER=1
exec dpdk-testpmd --lcores="0@$CPU,1@$CPU" --no-pci --no-huge --no-shconf --no-telemetry -m 256 \
    --vdev="net_af_xdp0,iface=$IN,busy_budget=0" --vdev="net_af_xdp1,iface=$OUT,busy_budget=0" -- \
    --forward-mode=mac --eth-peer="0,$IN_PEER_MAC" --eth-peer="1,$OUT_PEER_MAC" \
    --total-num-mbufs=16384 --mbuf-size=3840 --max-pkt-len=$((MTU + 18)) --burst=64 --no-mlockall \
    --stats-period=86400
