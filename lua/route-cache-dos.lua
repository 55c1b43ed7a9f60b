-- Under full overload. Without a route, a random destination would only measure dropping.
return {
  title = "Valid against random sources and destinations, with and without conntrack",
  measure = "flood",
  routes = "view4:100k",
  dst = "valid",
  nft = { "", "conntrack" },
  flood = { src = { "valid", "random" }, dst = { "valid", "table" }, rate = "max" },
}
