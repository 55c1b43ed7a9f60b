return {
  title = "What one custom FIB rule costs an IPv6 lookup",
  measure = "lookup",
  routes = "view6:40k",
  rules = { 0, 1 },
}
