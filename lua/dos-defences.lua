-- SYNs at full speed for one host, from spoofed sources that the router has routes to, though not by
-- its ingress. The first router has a stateful firewall and no defence.
local spoofed = "view4:1k"

return {
  title = "Defences against a spoofed SYN flood",
  measure = "flood",
  routes = spoofed,
  dst = "valid",
  flood = { proto = "tcp-syn", src = spoofed, dst = "valid", sport = "random", dport = 80 },
  { label = "none", nft = "conntrack" },
  { label = "notrack", nft = "notrack" },
  { label = "rp_filter", nft = "conntrack", sysctl = { ["net.ipv4.conf.in.rp_filter"] = 1 } },
  { label = "early rp_filter", nft = "conntrack-rpf" },
  { label = "synproxy", nft = "synproxy" },
  { label = "XDP blocklist", nft = "conntrack", forward = "xdp-blocklist", xdp_map = { blocked4 = spoofed } },
}
