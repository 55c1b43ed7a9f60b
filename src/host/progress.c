#include "progress.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/memory.h"
#include "common/stop.h"
#include "common/text.h"

#define REDRAW_NS (500 * MILLISECOND_NS) /* rarely, since it may run on a core of the lab */
#define CLEAR_BAR "\r\033[J"             /* the cursor rests on the first of its lines */
enum { BAR_COLUMNS = 20, TEXT_BYTES = 512 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    bool drawing;
    pthread_t painter;
    sem_t stopping;
    size_t step, steps;
    double expected_s, expected_before_s, expected_step_s;
    int64_t start_ns, step_start_ns;
    char label[TEXT_BYTES], activity[TEXT_BYTES], figures[TEXT_BYTES];
} bar;

char *format_seconds(double seconds)
{
    long whole = lround(fmin(ceil(seconds), 1e15));
    if (whole < 100)
        return format_text("%ld s", whole);
    if (whole < 3600)
        return format_text("%ld min %ld s", whole / 60, whole % 60);
    return format_text("%ld h %ld min", whole / 3600, whole / 60 % 60);
}

static double seconds_left(void)
{
    const double doubt_s = 5; /* keeps one early step from swinging the estimate */
    double spent_before_s = (double)(bar.step_start_ns - bar.start_ns) / 1e9;
    double pace = (spent_before_s + doubt_s) / (bar.expected_before_s + doubt_s);
    double in_step_s = fmin(seconds_since(bar.step_start_ns), bar.expected_step_s * pace);
    return fmax(0.1, (bar.expected_s - bar.expected_before_s) * pace - in_step_s);
}

/* The lock is held. */
static void draw(void)
{
    if (!bar.drawing)
        return;
    double left_s = seconds_left(), spent_s = seconds_since(bar.start_ns);
    int filled = (int)(BAR_COLUMNS * spent_s / (spent_s + left_s));
    AUTO_FREE char *left = format_seconds(left_s);
    AUTO_FREE char *line =
        format_text("[%-*.*s] %zu/%zu, %s left  %s  %s", BAR_COLUMNS, filled,
                    "####################", bar.step, bar.steps, left, bar.label, bar.activity);
    AUTO_FREE char *shown = printable(line);
    /* With wrapping off, the terminal cuts a long line itself. */
    fprintf(stderr, CLEAR_BAR "\033[?7l%s%s%s%s\033[?7h", shown, *bar.figures ? "\r\n" : "",
            bar.figures, *bar.figures ? "\033[A\r" : "");
}

static void *keep_drawing(void *unused)
{
    while (!semaphore_wait(&bar.stopping, REDRAW_NS)) {
        pthread_mutex_lock(&lock);
        draw();
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

void progress_start(void)
{
    const char *terminal = getenv("TERM");
    bar.drawing = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
    bar.start_ns = bar.step_start_ns = now_ns();
    sem_init(&bar.stopping, 0, 0);
    if (bar.drawing)
        thread_start(&bar.painter, keep_drawing, NULL);
}

void progress_stop(void)
{
    if (!bar.drawing)
        return;
    sem_post(&bar.stopping);
    pthread_join(bar.painter, NULL);
    fputs(CLEAR_BAR, stderr);
    bar.drawing = false;
}

void progress_expect(size_t records, double expected_s)
{
    pthread_mutex_lock(&lock);
    bar.steps += records;
    bar.expected_s += expected_s;
    pthread_mutex_unlock(&lock);
}

void progress_step(const char *label, size_t records, double expected_s)
{
    pthread_mutex_lock(&lock);
    bar.step += records;
    bar.step_start_ns = now_ns();
    bar.expected_before_s += bar.expected_step_s;
    bar.expected_step_s = expected_s;
    snprintf(bar.label, sizeof bar.label, "%s", label);
    bar.activity[0] = bar.figures[0] = '\0';
    draw();
    pthread_mutex_unlock(&lock);
    if (!bar.drawing)
        progress_notice("[%zu/%zu] %s", bar.step, bar.steps, label);
}

__attribute__((format(printf, 2, 0))) static void set_text(char *text, const char *format,
                                                           va_list arguments)
{
    pthread_mutex_lock(&lock);
    vsnprintf(text, TEXT_BYTES, format, arguments);
    pthread_mutex_unlock(&lock);
}

void progress_activity(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_text(bar.activity, format, arguments);
    va_end(arguments);
}

void progress_figures(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_text(bar.figures, format, arguments);
    va_end(arguments);
}

bool progress_is_drawn(void)
{
    return bar.drawing;
}

static void print_line(FILE *out, const char *line)
{
    pthread_mutex_lock(&lock);
    if (bar.drawing)
        fputs(CLEAR_BAR, stderr);
    fprintf(out, "%s\n", line);
    fflush(out);
    draw();
    pthread_mutex_unlock(&lock);
}

void progress_notice(const char *format, ...)
{
    char text[8 * TEXT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    AUTO_FREE char *shown = printable(text);
    print_line(stderr, shown);
}

void progress_output(const char *line)
{
    print_line(stdout, line);
}
