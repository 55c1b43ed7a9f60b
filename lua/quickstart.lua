return {
  title = "Valid against random sources, over a small and a large table",
  routes = { "view4:1k", "view4:1M" },
  src = { "valid", "random" },
  duration = "500ms",
}
