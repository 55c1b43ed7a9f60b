-- Slow enough for an emulated guest, so that the table gives way and not the CPU.
local function table_of(entries, buckets)
  return {
    ["net.netfilter.nf_conntrack_max"] = entries,
    ["net.netfilter.nf_conntrack_buckets"] = buckets,
  }
end

return {
  title = "A spoofed flood against conntrack: table sizes and defences",
  kernel = "debian:bookworm",
  measure = "flood",
  rate = 200,
  duration = "2s",
  flood = { src = "random", rate = "4k" },
  { nft = "conntrack", sysctl = table_of({ 1024, 4096, 65536 }, 65536) },
  { nft = "conntrack", sysctl = table_of(4096, 4096) },
  { nft = { "notrack", "conntrack-rpf" }, sysctl = table_of(1024, 65536) },
}
