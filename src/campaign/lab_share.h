/* In a virtual lab the router's core also moves frames between veths or virtio rings. A further
 * router, which does only that, shows in the same rounds how much of the time per packet it takes.
 */
#pragma once

#include "model/cell.h"

/* The cell of that router, which the caller frees either way. False if `cell` has no need of one.
 */
bool lab_share_cell(const struct cell *cell, struct cell *lab_only);

/* Adds lab_ns_per_packet to a record's metrics, from the record of that router. */
void lab_share_add(json_t *record, const json_t *lab_only);
