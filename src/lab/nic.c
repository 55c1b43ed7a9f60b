#include "nic.h"

#include <math.h>

#include "common/memory.h"
#include "common/text.h"
#include "tester.h"

enum { COUNTER_BYTES_MAX = 63 };

static const struct option {
    const char *name, *member, *unit;
    double least, most;
    const char *example;
} options[] = {
    {"speed", "link_bps", "bps", 1e7, 1.6e12, "10Gbps, from 10Mbps to 1600Gbps"},
    {"dut", "dut_pps", "pps", 1e3, 1e10, "5Mpps, from 1kpps to 10Gpps"},
    {"buffer", "buffer", "", 1, 65536, "512, from 1 to 65536 frames"},
    {"ppm", "ppm", "", -100, 100, "-50, from -100 to 100"},
    {"drop", "drop", "", 1, 1e12, "100 or 100:oerrors"},
    {"flap", "flap", "", 1, 1e12, "10k"},
    {"cut", "cut", "", 1, 1e12, "10k"},
};

static bool read_value(const struct option *option, const char *text, json_t *model)
{
    double value = NAN;
    const char *rest = scan_scaled(text + (*text == '-'), &value);
    value = *text == '-' ? -value : value;
    bool names_counter = rest && strcmp(option->name, "drop") == 0 && *rest == ':' && rest[1] &&
                         strlen(rest + 1) <= COUNTER_BYTES_MAX &&
                         !rest[1 + strspn(rest + 1, "abcdefghijklmnopqrstuvwxyz_")];
    if (!rest || (!names_counter && strcmp(rest, option->unit) != 0) ||
        !(value >= option->least && value <= option->most) || value != floor(value))
        return fail("%s '%s' is not such as %s", option->name, text, option->example);
    json_object_set_new(model, option->member, json_integer((json_int_t)value));
    if (names_counter)
        json_object_set_new(model, "counter", json_string(rest + 1));
    return true;
}

static bool read_option(char *word, json_t *model)
{
    if (strcmp(word, "mlx5") == 0)
        return json_object_set_new(model, word, json_true()) == 0;
    struct suggestion suggestion = {.typed = strsep(&word, "=")};
    for (const struct option *option = options + 1; option < options + COUNT_OF(options);
         option++) {
        if (strcmp(suggestion.typed, option->name) == 0)
            return read_value(option, word ? word : "", model);
        suggestion_offer(&suggestion, option->name);
    }
    return fail_suggesting(&suggestion, "the model has no option '%s'", suggestion.typed);
}

/* As in "10Gbps,dut=5Mpps,buffer=512". */
static json_t *read_model(const char *text)
{
    AUTO_FREE char *copy = format_text("%s", text);
    char *rest = copy;
    json_auto_t *model = json_object();
    bool good = read_value(options, strsep(&rest, ","), model);
    while (good && rest)
        good = read_option(strsep(&rest, ","), model);
    good = good && (!json_object_get(model, "dut_pps") == !json_object_get(model, "buffer") ||
                    fail("a modelled DUT needs both dut=RATE and buffer=FRAMES"));
    return good || fail_context("lab=nic") ? json_incref(model) : NULL;
}

static bool check(const struct cell *cell)
{
    json_auto_t *model = read_model(cell->lab_argument);
    return model && (cores_check(&cell->tester_cores) || fail_context("tester_cores"));
}

bool nic_open(struct lab *lab, const char *model, json_t *cpus, unsigned frame_bytes)
{
    json_auto_t *settings = read_model(model);
    json_t *ports = json_array();
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        json_array_append_new(ports, tester_port("model", "", side));
        json_object_set(json_array_get(ports, side), "model", settings);
        lab_learn_mac(lab, side, HOST_DUT, lab_mac(!side, HOST_TESTER));
    }
    if (!tester_open(lab, cpus, ports, frame_bytes))
        return false;
    lab->link_bps = json_get_number(settings, "link_bps");
    json_object_set_new(lab->tester_facts, "link_bps", json_rounded(lab->link_bps));
    return true;
}

static bool start(struct lab *lab, const struct cell *cell)
{
    return agent_start(&lab->tester, "the tester", (struct job){0}) &&
           nic_open(lab, cell->lab_argument, tester_cpus(lab), lab_frame_bytes(cell));
}

const struct lab_kind lab_nic = {
    .name = "nic",
    .argument = "SPEED",
    .capabilities = CAN_SEND_REAL | CAN_KEEP_TIME | CAN_RECEIVE | CAN_SCALE | CAN_FILL_LINK,
    .frame_bytes_max = JUMBO_FRAME_BYTES,
    .start_s = 0.2,
    .check = check,
    .start = start,
};
