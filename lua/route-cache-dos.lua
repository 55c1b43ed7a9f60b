-- The attack of 2005. To see it, set a kernel from before Linux 3.6 beside a new one:
--   fwdlab run route-cache-dos kernel={linux-3.4/arch/x86/boot/bzImage,debian:bookworm}
local function cache_of(entries, elasticity)
  return {
    ["net.ipv4.route.gc_thresh"] = entries // 16, -- the kernel's own proportion
    ["net.ipv4.route.max_size"] = entries,
    ["net.ipv4.route.gc_elasticity"] = elasticity,
  }
end

local both, random = { "valid", "random" }, { src = "random" }

return {
  title = "Valid against random sources: the route cache, and what has taken its place",
  kernel = "debian:bookworm",
  measure = "flood",
  routes = "view4:10k",
  dst = "valid",
  flood = { dst = "valid", rate = "1M" }, -- more than an emulated guest forwards
  { flood = { src = both } },
  { flood = random, sysctl = cache_of(4096, 8) },
  { flood = random, sysctl = cache_of(65536, { 8, 1 }) },
  -- Where a router keeps state for each flow today.
  { flood = { src = both }, nft = "conntrack" },
}
