-- A router that keeps no state does not mind random sources. One that tracks flows does.
return {
  title = "What a large table costs, and where random sources hurt",
  repeats = 4,
  duration = "200ms",
  warmup = "50ms",
  { routes = "view4:1k", src = { "valid", "random" } },
  { routes = "view4:500k" },
  { routes = "view4:1k", dst = "valid", src = "random" },
  { routes = "view4:1k", nft = "conntrack", dst = "valid", src = { "valid", "random" } },
}
