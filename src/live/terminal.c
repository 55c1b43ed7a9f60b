#include "terminal.h"

#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "common/memory.h"

enum { ESCAPE_WAIT_MS = 50 };

static struct {
    SCREEN *screen;
    FILE *out; /* standard output is no plain stream */
    pid_t guard;
    int lifeline;
} terminal;

/* A shell may have set modes of its own by now, and those are left alone. */
static void restore_after_parent(int lifeline, const struct termios *before,
                                 const struct termios *ours, const char *reset)
{
    setsid();
    dup2(lifeline, STDERR_FILENO);
    closefrom(STDERR_FILENO + 1); /* the agents wait for their pipes to close */
    struct termios now;
    if (TEMP_FAILURE_RETRY(read(STDERR_FILENO, &(char){0}, 1)) == 0) {
        if (tcgetattr(STDIN_FILENO, &now) == 0 && now.c_lflag == ours->c_lflag &&
            now.c_oflag == ours->c_oflag)
            tcsetattr(STDIN_FILENO, TCSANOW, before);
        _exit(write(STDOUT_FILENO, reset, strlen(reset)) < 0);
    }
    _exit(0);
}

/* No handler runs after SIGKILL, so a process stands by until this one has ended. */
static void start_guard(const struct termios *before)
{
    AUTO_FREE char *reset = format_text("%s%s%s%s", tigetstr("sgr0") ?: "", tigetstr("cnorm") ?: "",
                                        tigetstr("rmkx") ?: "", tigetstr("rmcup") ?: "");
    struct termios ours;
    int ends[2];
    if (tcgetattr(STDIN_FILENO, &ours) != 0 || pipe2(ends, O_CLOEXEC) != 0)
        return;
    terminal.guard = fork();
    if (terminal.guard == 0)
        restore_after_parent(ends[0], before, &ours, reset);
    close(ends[0]);
    terminal.lifeline = ends[1];
}

bool terminal_open(void)
{
    struct termios before;
    if (!isatty(STDOUT_FILENO) || tcgetattr(STDIN_FILENO, &before) != 0)
        return false;
    terminal.out = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w");
    terminal.screen = terminal.out ? newterm(NULL, terminal.out, stdin) : NULL;
    if (!terminal.screen || !tigetstr("cup")) {
        terminal_close();
        return false;
    }
    cbreak();
    noecho();
    nodelay(stdscr, true);
    keypad(stdscr, true);
    set_escdelay(ESCAPE_WAIT_MS);
    curs_set(0);
    start_guard(&before);
    return true;
}

void terminal_close(void)
{
    if (terminal.screen) {
        endwin();
        delscreen(terminal.screen);
    }
    fclose_indirect(&terminal.out);
    if (terminal.guard > 0) {
        kill(terminal.guard, SIGKILL);
        (void)TEMP_FAILURE_RETRY(waitpid(terminal.guard, NULL, 0));
        close(terminal.lifeline);
    }
    memset(&terminal, 0, sizeof terminal);
}
