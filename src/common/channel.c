#include "channel.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "memory.h"
#include "stop.h"

enum { LINE_BYTES_MAX = 1 << 26, ATTACHMENT_BYTES_MAX = 1 << 30 };

void channel_init(struct channel *channel, int input, int output)
{
    *channel = (struct channel){
        .input = input, .output = output, .attachment_bytes_max = ATTACHMENT_BYTES_MAX};
    fcntl(input, F_SETFL, O_NONBLOCK);
    fcntl(output, F_SETFL, O_NONBLOCK);
}

static bool lose_peer(struct channel *channel)
{
    channel->closed = true;
    return fail("the connection closed");
}

static bool write_all(struct channel *channel, const char *data, size_t bytes, int file,
                      int64_t timeout_ns)
{
    for (size_t done = 0; done < bytes;) {
        if (!wait_for(channel->output, POLLOUT, timeout_ns))
            return false;
        ssize_t written = file
                              ? sendfile(channel->output, file, &(off_t){(off_t)done}, bytes - done)
                              : write(channel->output, data + done, bytes - done);
        if (!written || (written < 0 && errno != EAGAIN))
            return lose_peer(channel);
        done += (size_t)MAX(written, 0);
    }
    return true;
}

bool channel_send(struct channel *channel, const struct message *message, int64_t timeout_ns)
{
    const struct attachment *attachment = &message->attachment;
    if (attachment->bytes)
        json_object_set_new(message->body, "attachment",
                            json_integer((json_int_t)attachment->bytes));
    AUTO_FREE char *text = json_dumps(message->body, JSON_COMPACT);
    AUTO_FREE char *line = format_text("%s\n", text);
    return write_all(channel, line, strlen(line), 0, timeout_ns) &&
           write_all(channel, attachment->data, attachment->bytes, channel->attached_file,
                     timeout_ns);
}

/* Returns how many bytes it read into `data`, or 0 on failure. */
static size_t read_some(struct channel *channel, char *data, size_t bytes, int64_t timeout_ns)
{
    while (wait_for(channel->input, POLLIN, timeout_ns)) {
        ssize_t count = read(channel->input, data, bytes);
        if (count > 0)
            return (size_t)count;
        if (count == 0 || errno != EAGAIN)
            return lose_peer(channel);
    }
    return 0;
}

/* Reads the next line that is not blank. The caller frees `*line`, also on failure. */
static bool read_line(struct channel *channel, char **line, size_t *length, int64_t timeout_ns)
{
    while (*length < LINE_BYTES_MAX) {
        if (channel->start == channel->end) {
            channel->start = 0;
            channel->end = read_some(channel, channel->buffer, sizeof channel->buffer, timeout_ns);
            if (!channel->end)
                return false;
        }
        const char *unread = channel->buffer + channel->start;
        const char *newline = memchr(unread, '\n', channel->end - channel->start);
        size_t bytes = newline ? (size_t)(newline - unread) : channel->end - channel->start;
        *line = reallocate(*line, *length + bytes, 1);
        memcpy(*line + *length, unread, bytes);
        *length += bytes;
        channel->start += bytes + (newline != NULL);
        if (newline && *length)
            return true;
    }
    return fail("a message is longer than %d bytes", LINE_BYTES_MAX);
}

static bool read_attachment(struct channel *channel, struct message *message, int64_t timeout_ns)
{
    size_t bytes = (size_t)json_get_count(message->body, "attachment");
    if (bytes > channel->attachment_bytes_max)
        return fail("an attachment is longer than %zu bytes", channel->attachment_bytes_max);
    char *data = allocate_huge(bytes + 1);
    data[bytes] = '\0'; /* so that text ends with a zero */
    message->attachment = (struct attachment){data, bytes};
    size_t done = MIN(bytes, channel->end - channel->start);
    memcpy(data, channel->buffer + channel->start, done);
    channel->start += done;
    for (size_t count; done < bytes; done += count) {
        count = read_some(channel, data + done, bytes - done, timeout_ns);
        if (!count)
            return false;
    }
    return true;
}

bool channel_receive(struct channel *channel, struct message *message, int64_t timeout_ns)
{
    AUTO_FREE char *line = NULL;
    size_t length = 0;
    *message = (struct message){0};
    if (!read_line(channel, &line, &length, timeout_ns))
        return false;
    message->body = json_loadb(line, length, 0, NULL);
    if (json_is_object(message->body)
            ? read_attachment(channel, message, timeout_ns)
            : fail("expected a JSON object, and got '%.*s'", (int)MIN(length, 200), line))
        return true;
    message_free(message);
    return false;
}

void message_free(struct message *message)
{
    json_decref(message->body);
    free(message->attachment.data);
    *message = (struct message){0};
}
