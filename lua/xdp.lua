return {
  title = "The stack against XDP, with and without a route lookup",
  routes = "view4:100k",
  { forward = "stack" },
  { forward = { "xdp", "xdp-redirect" }, xdp_mode = { "native", "generic" } },
  { forward = "xdp-broadcast", egress = { 1, 2 } },
}
