/* The wire between fwdlab and an agent. A message is a JSON object on one line; if it has an
 * "attachment" member, that many raw bytes follow. A blank line is a heartbeat. */
#pragma once

#include "clock.h"
#include "json.h"

#define HEARTBEAT_NS (2 * SECOND_NS)
#define HEARTBEAT_LOST_NS (60 * SECOND_NS)

struct attachment {
    void *data;
    size_t bytes;
};

struct message {
    json_t *body;
    struct attachment attachment;
};

struct channel {
    int input, output;           /* non-blocking */
    bool closed;                 /* the other side has gone */
    size_t start, end;           /* the unread part of `buffer` */
    size_t attachment_bytes_max; /* that it receives */
    int attached_file; /* has the bytes of the attachment being sent, and spares mapping them; or 0
                        */
    char buffer[4096];
};

void channel_init(struct channel *channel, int input, int output);

/* Both fail once the other side has made no progress for `timeout_ns`. */
bool channel_send(struct channel *channel, const struct message *message, int64_t timeout_ns);
bool channel_receive(struct channel *channel, struct message *message, int64_t timeout_ns);

void message_free(struct message *message);
