-- Without KVM, add clock=instructions cpu=EPYC-Milan: emulated times say little about hardware.
return {
  title = "Lookups and forwarding in Debian's kernels, with and without mitigations",
  kernel = { "debian:bullseye", "debian:bookworm", "debian:trixie", "debian:forky" },
  mitigations = { "off", "auto" },
  measure = { "lookup", "max" },
  routes = { "view4:40k", "view6:40k" },
}
