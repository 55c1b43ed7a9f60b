local routes = {}
for _, size in ipairs({ "1", "10", "100", "1k", "10k", "100k", "1M" }) do
  routes[#routes + 1] = "view4:" .. size
end

return {
  title = "Forwarding rate and lookup time from 1 to 1M routes",
  measure = { "max", "lookup" },
  routes = routes,
}
