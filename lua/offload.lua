-- The warm-up establishes the flows, and every path then gets the same ones.
return {
  title = "Software and hardware forwarding paths on the same flows",
  flows = "1k",
  warmup = "1s",
  forward = { "stack", "xdp", "flowtable", "flowtable-hw", "tc", "tc-hw" },
}
