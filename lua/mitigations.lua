-- Without KVM, add clock=instructions cpu=EPYC-Milan: emulated times say little about hardware.
return {
  title = "What CPU mitigations cost lookups and forwarding",
  kernel = "debian:forky", -- no_user_kernel needs Linux 6.17
  measure = { "lookup", "max" },
  routes = { "view4:40k", "view6:40k" },
  { mitigations = { "off", "auto", "auto,no_user_kernel" } },
  { mitigations = "auto", cmdline = "spec_rstack_overflow=off" },
}
