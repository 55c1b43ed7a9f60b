/* The two modelled NICs of lab=nic, and the cable between them. The code that drives a PCI port
 * drives these. Their work is done by the cores that call them. */
#pragma once

#include "common/json.h"
#include "ethdev.h"

extern const struct ethdev model_ethdev;

/* Puts the next of the two in the place of a null device. docs/model.md explains the `options`:
 * "link_bps", and perhaps "ppm", "mlx5", "dut_pps", "buffer", "drop", "counter", "flap", "cut". */
bool model_attach(uint16_t port_id, const json_t *options);
void model_detach(uint16_t port_id);
