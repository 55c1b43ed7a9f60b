/* What a lab can do. Keys and measures ask for these, and never for a lab by its name. */
#pragma once

enum capability {
    CAN_RECEIVE = 1 << 0,     /* frames come back to the tester */
    CAN_CONFIGURE = 1 << 1,   /* there is a DUT with our agent on it */
    CAN_SEND_REAL = 1 << 2,   /* frames with real addresses can do no harm */
    CAN_KEEP_TIME = 1 << 3,   /* frames are sent on a real clock, so there is a highest rate */
    CAN_BOOT = 1 << 4,        /* it starts the DUT with a kernel and a CPU of choice */
    CAN_SCALE = 1 << 5,       /* its ports have a queue for each of several cores */
    CAN_FILL_TABLES = 1 << 6, /* the DUT shares its neighbor table with no host of ours */
    CAN_FAN_OUT = 1 << 7,     /* it can give the DUT further egress ports */
    CAN_FILL_LINK = 1 << 8,   /* its links are cables, with a speed, and may lose frames unseen */
    CAN_PIN = 1 << 9,         /* it can spread the DUT's queues over cores of choice */
};
