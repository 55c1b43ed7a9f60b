"""Made-up campaigns of every kind that the report draws."""
import itertools

from campaigns import in_turns, repeats, spoiled, write

KERNELS = ["debian:bullseye", "debian:bookworm", "debian:trixie", "debian:forky"]
STACKS = ("net_rx_action;ip_rcv;ip_forward;dev_queue_xmit 300\n"
          "net_rx_action;ip_rcv;fib_table_lookup 450\n"
          "do_idle 100\n"
          "net_rx_action;ip_rcv;ip_forward 150\n")


def around(value):
    return [round(value * share) for share in (0.99, 1, 1.01)]


def kernels(fwdlab):
    """Mitigations cost each lookup 30 ns in IPv4 and 200 ns in IPv6. One cell never boots."""
    cells = []
    for age, kernel in enumerate(KERNELS):
        for mitigations in ("off", "auto"):
            for family, base, cost in (("4", 100, 30), ("6", 400, 200)):
                params = {"measure": "lookup", "routes": f"view{family}:40k", "family": family,
                          "kernel": kernel, "mitigations": mitigations}
                time = base + 20 * age + cost * (mitigations == "auto")
                histogram = {"start_ns": time - 30, "width_ns": 20, "counts": [20, 50, 20, 9],
                             "above": 1}
                cells.append(repeats(len(cells), params, [{"p50": ns} for ns in around(time)],
                                     "lookup_ns", {"kernel": f"6.{age}"}, histogram=histogram))
    cells[10] = spoiled(10, cells[10][0]["params"], "failed", "the guest did not boot")
    return write(fwdlab, "kernels", *cells, title="Kernels and mitigations",
                 command=["fwdlab", "run", "kernels", "cmdline=a b"])


def marked(fwdlab):
    """A plain rate, a lower bound, an emulated rate, an invalid cell and a skipped one."""
    def cell(index, forward, rate, limit="dut", **more):
        trials = [{"offered_pps": load, "forwarded_pps": min(load, rate), "discarded": discarded,
                   "loss_ratio": 1 - min(1, rate / load)}
                  for load, discarded in ((9e5, None), (3e5, None), (6e5, "the tester stalled"))]
        return repeats(index, {"forward": forward}, around(rate), limited_by=limit, trials=trials,
                       loss_ratio=0.25, drops={"dut_ring_full": 200}, unexplained=50,
                       latency_ns={"min": 4e3, "p50": 9e3 + 4e3 * index, "p99": 8e4}, **more)
    return write(fwdlab, "marked", cell(0, "stack", 500e3),
                 cell(1, "xdp", 900e3, "tester", fast_path_ratio=0.99),
                 cell(2, "flowtable", 30e3, dut={"emulated": True}),
                 spoiled(3, {"forward": "tc"}, "invalid", "the tester fell short"),
                 spoiled(4, {"forward": "tc-hw"}, "skipped", "no offload"))


def sample(tick, survival):
    flood = 10 <= tick < 30
    return {"t_ms": 100 * tick, "phase": "flood" if flood else "before" if tick < 10 else "after",
            "offered_pps": 9e5 if flood else 1e4, "forwarded_pps": 3e5 if flood else 1e4,
            "valid_survival": survival if flood else 1, "memory_bytes": None,
            "idle": None if tick == 20 else [0.9, 0 if flood else 0.95],
            "softirq": [0, None if tick == 20 else 1 if flood else 0.04],
            "userland_delay_ns": 4e7 if flood else 6e4, "neighbor_entries": 2,
            "conntrack_entries": min(4096, 1000 * max(0, tick - 10))}


def flood(fwdlab):
    def cell(index, nft, survival, gave_way, verdict):
        return repeats(index, {"measure": "flood", "nft": nft},
                       [survival - 0.01, survival, survival + 0.01], "valid_survival",
                       offered_pps=9e5, forwarded_pps=3e5, recovery_ms=200, gave_way=gave_way,
                       valid_latency_ns={"p50": 2e5, "p99": 9e5}, drops={"netfilter": 4000},
                       verdict=verdict, kernel_messages=["nf_conntrack: table full"],
                       timeline=[sample(tick, survival) for tick in range(40)])
    return write(fwdlab, "flood", cell(0, "notrack.nft", 0.98, None, "Nothing gave way."),
                 cell(1, "track.nft", 0.25, "conntrack", "The conntrack table filled."))


def profiled(fwdlab, folded="profiles/0-1.folded", stacks=STACKS, symbol="fib_table_lookup"):
    profile = {"samples": 1000, "folded": folded,
               "top": [{"symbol": symbol, "share": 0.45}, {"symbol": "do_idle", "share": 0.1}]}
    folder = write(fwdlab, "profiled", repeats(0, {"profile": "on"}, [6e5], profile=profile))
    (folder / "profiles").mkdir()
    (folder / "profiles" / "0-1.folded").write_text(stacks)
    return folder


def instructions(fwdlab):
    return write(fwdlab, "instructions", *(
        repeats(index, {"measure": "lookup", "clock": "instructions", "mitigations": flag},
                [{"p50": count}], "instructions", {"emulated": True}, lookup_ns=None)
        for index, (flag, count) in enumerate((("off", 620), ("auto", 653)))))


def curve(fwdlab):
    trials = [{"load_pps": load, "offered_pps": load, "forwarded_pps": min(load, 6e5),
               "loss_ratio": 1 - min(1, 6e5 / load), "discarded": None}
              for load in (1e6, 8e5, 6e5, 4e5)]
    return write(fwdlab, "curve", repeats(0, {"measure": "curve"}, [6e5], trials=trials))


def churn(fwdlab):
    return write(fwdlab, "churn", *(
        repeats(index, {"measure": "churn", "churn_rate": rate}, around(6e5 - 4e4 * index),
                route_changes_per_s=10 ** (index + 1))
        for index, rate in enumerate(("10", "100", "1k"))))


def paired(fwdlab):
    return write(fwdlab, "paired", in_turns(routes=["view4:1k", "view4:1M"], label="ab"))


def trial(pps, loss):
    return {"offered_pps": pps, "forwarded_pps": pps * (1 - loss), "loss_ratio": loss,
            "seconds": 60, "discarded": None}


def rfc2544(fwdlab, name="rfc2544", sizes=(64, 128, 256, 512, 1024, 1280, 1518), bursts=50,
            directions=("one-way", "both"), dut=None, tester=None, **keys):
    """On 10 GbE. One stall spoiled the one-way search at 1280 bytes."""
    capacities = {64: 9e5, 128: 88e4, 256: 8e5, 512: 7e5, 1024: 589e3, 1280: 53e4, 1518: 475e3}
    machines = {"dut": dut or {"kernel": "6.12.0", "cpu": "Xeon D", "routes_installed": 1000},
                "tester": tester or {"dpdk": "DPDK 22.11", "cpus": [2], "link_bps": 10 ** 10,
                                     "ports": [{"driver": "net_i40e", "pause": False}]}}
    cells = []

    def add(measure, size, direction, values, metric, **metrics):
        params = {"measure": measure, "size": str(size), "direction": direction, "dst": "table",
                  "lab": "bench.lua", "routes": "view4:1k", "duration": "60s", "shortcuts": "off",
                  "loss_goal": "0", "exceed_ratio": "0"} | keys
        cells.append([record | machines
                      for record in repeats(len(cells), params, values, metric, **metrics)])

    for size, direction in itertools.product(sizes, directions):
        most, top = capacities[size], 1e10 / 8 / (size + 20) * (1 + (direction == "both"))
        found = 142e3 if (size, direction) == (1280, "one-way") else most
        latency = {"min": 5e3, "p50": 2e4 + size, "p99": 9e4, "max": 2e5}
        add("throughput", size, direction, [found], "ndr_pps", pdr_pps=found, ndr_limited_by="dut",
            latency_at={"100": latency}, latency_loss_at={"100": 0}, trials=[trial(found, 0)])
        losses = {step: max(0, 1 - most / (top * step / 100)) for step in range(100, 0, -10)}
        add("curve", size, direction, [most], "forwarded_pps", offered_pps=top, loss_at=losses,
            trials=[trial(top * step / 100, loss) for step, loss in losses.items()])
    for size in sizes:
        add("burst", size, "one-way", ([500, 520] * 25)[:bursts], "burst_frames", buffer_ns=4e4)
    return write(fwdlab, name, *cells, title="RFC 2544: an edge router",
                 command=["fwdlab", "run", "rfc2544", "lab=bench.lua"])


def wide(fwdlab):
    """Keys and columns that no sheet of paper holds side by side, and more rows than are shown."""
    def cell(index):
        keys = {"seed": str(index), "nft": f"{'long-' * 12}{index % 2}.nft"}
        return repeats(index, keys, around(5e5 + index), overload_pps=4e5, ns_per_packet=1500,
                       light_latency_ns={"p50": 9e3, "p99": 8e4}, drops={"netfilter": 9},
                       tester_latency_ns={"p50": 3e3}, reordered=5, gave_way="conntrack")
    return write(fwdlab, "wide", *map(cell, range(104)))
