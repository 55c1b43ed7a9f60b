-- The same flows, answered, through a plain router, a tracking one and a NAT; and then how
-- many connections the last two take. The ports are drawn as RFC 4814 asks.
return {
  title = "What NAT costs, and how many connections it opens and holds",
  direction = "reply",
  sport = "random",
  dport = "random",
  { nft = { "", "conntrack", "masquerade" }, flows = "10k" },
  { nft = { "conntrack", "masquerade" }, measure = "connections", proto = { "udp", "tcp-syn" }, width = "2%" },
}
