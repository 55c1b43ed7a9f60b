/* Where a timestamp probe can be told from other frames. The BPF program includes this too. */
#pragma once

#define PROBE_IDENTITY "fwdlab\xff\xfe" /* its PTP clockIdentity */

enum {
    PTP_IDENTITY_AT = 20,
    PTP_SEQUENCE_AT = 30,
    PTP_SYNC_BYTES = 44,
    /* Where the message starts in a frame. */
    PTP_IN_ETHERNET_AT = 14,
    PTP_IN_IPV4_AT = 42,
    PTP_IN_IPV6_AT = 62,
    /* IEEE 802's first local experimental type, which no network stack takes up. */
    PROBE_ETHERTYPE = 0x88b5,
};
