#include "keyboard.h"

#include <curses.h>
#include <math.h>

#include "common/memory.h"
#include "results/store/members.h"

enum { ESCAPE = 27, DELETE = 127 };

static enum key_effect effect_of(bool changed)
{
    return changed ? KEY_CHANGED : KEY_REFUSED;
}

/* The next round rate above or below. */
static double step_rate(double pps, bool up)
{
    static const double steps[] = {0.9, 1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9, 10, 12};
    double decade = pow(10, floor(log10(pps)));
    size_t i = up ? 0 : COUNT_OF(steps) - 1;
    while (up ? steps[i] * decade < 1.01 * pps : steps[i] * decade > 0.99 * pps)
        i = up ? i + 1 : i - 1;
    return steps[i] * decade;
}

static enum key_effect change_rate(struct settings *settings, double offered_pps, bool up)
{
    double pps = cell_rate_pps(&settings->cell);
    if (pps == 0 && (up || !(offered_pps >= 1)))
        return KEY_DID_NOTHING;
    pps = step_rate(pps > 0 ? pps : offered_pps, up);
    AUTO_FREE char *text = pps >= 1e6   ? format_text("%gM", pps / 1e6)
                           : pps >= 1e3 ? format_text("%gk", pps / 1e3)
                                        : format_text("%g", pps);
    return effect_of(settings_set(settings, "rate", text));
}

/* RFC 2544's sizes, then the mix, and then the smallest again. */
static enum key_effect change_size(struct settings *settings)
{
    static const unsigned sizes[] = {128, 256, 512, 1024, 1280, 1518};
    size_t next = 0;
    while (next < COUNT_OF(sizes) && sizes[next] <= settings->cell.traffic.shape.frame_bytes)
        next++;
    bool is_mixed = member_is(settings->cell.params, "size", "imix");
    AUTO_FREE char *text =
        next < COUNT_OF(sizes) ? format_text("%u", sizes[next]) : format_text("imix");
    return effect_of(settings_set(settings, "size", is_mixed ? "" : text));
}

static enum key_effect enter(char *typed, struct settings *settings)
{
    char *value = typed;
    const char *name = strsep(&value, "=");
    if (!*name)
        return KEY_DID_NOTHING;
    return effect_of(value ? settings_set(settings, name, value)
                           : fail("'%s' is not KEY=VALUE", name));
}

static enum key_effect type(struct keyboard *keyboard, int key, struct settings *settings)
{
    size_t length = strlen(keyboard->typed);
    bool enters = key == '\n' || key == '\r' || key == KEY_ENTER;
    keyboard->is_typing = !enters && key != ESCAPE;
    if ((key == KEY_BACKSPACE || key == DELETE || key == '\b') && length) {
        keyboard->typed[length - 1] = '\0';
    } else if (key >= ' ' && key < DELETE && length + 1 < TYPED_BYTES) {
        keyboard->typed[length] = (char)key;
        keyboard->typed[length + 1] = '\0';
    }
    return enters ? enter(keyboard->typed, settings) : KEY_DID_NOTHING;
}

enum key_effect keyboard_press(struct keyboard *keyboard, int key, struct settings *settings,
                               double offered_pps)
{
    if (keyboard->is_typing)
        return type(keyboard, key, settings);
    switch (key) {
    case '+':
    case '=':
    case KEY_UP:
        return change_rate(settings, offered_pps, true);
    case '-':
    case KEY_DOWN:
        return change_rate(settings, offered_pps, false);
    case 'm':
        return effect_of(settings_set(settings, "rate", "max"));
    case 's':
        return change_size(settings);
    case 'v':
        return effect_of(
            settings_set(settings, "src",
                         member_is(settings->cell.params, "src", "random") ? "valid" : "random"));
    case 'f':
        return effect_of(settings_flood(settings, !settings->floods));
    case 'r':
    case ':':
        keyboard->is_typing = true;
        snprintf(keyboard->typed, TYPED_BYTES, "%s", key == 'r' ? "rate=" : "");
        return KEY_DID_NOTHING;
    default:
        return key == 'q' ? KEY_QUITS : KEY_DID_NOTHING;
    }
}
