return {
  title = "Route lookup time in Internet-like and in worst-case tables",
  measure = "lookup",
  { routes = { "view4:1M", "view4:500k", "hosts4:500k", "view6:260k", "view6:40k" } },
  { routes = "sites6:40k", hits = "2/3" },
  { routes = "hosts6:40k", hits = "1/400" },
}
