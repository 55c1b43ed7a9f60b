/* What the keys of the live view do. */
#pragma once

#include "settings.h"

#define KEYBOARD_HELP "+ - rate  r type it  m max  s size  v sources  f flood  : KEY=VALUE  q quit"

enum { TYPED_BYTES = 200 };

struct keyboard {
    bool is_typing;
    char typed[TYPED_BYTES];
};

enum key_effect {
    KEY_DID_NOTHING,
    KEY_CHANGED, /* the settings */
    KEY_REFUSED, /* with a failure message */
    KEY_QUITS,
};

/* `key` is as from getch(). A step of the rate starts at `offered_pps` where that is max. */
enum key_effect keyboard_press(struct keyboard *keyboard, int key, struct settings *settings,
                               double offered_pps);
