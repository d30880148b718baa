// When AKS may upgrade by itself. It has three schedules: for Kubernetes, for node images, and for its own
// weekly releases. The first two take one day of the week or all of them.
#include "base/quantity.h"
#include "cloud/azure/azure.h"
#include "cloud/azure/defaults.h"

enum { HOUR = 3600, DAY_HOURS = 24, WEEK_DAYS = 7, SHORTEST_HOURS = 4 };

static const char *const week[WEEK_DAYS] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                            "Friday", "Saturday", "Sunday"};

static int64_t start_of(const Setting *start) {
    return (int64_t)minute_of_day(start->text) * 60;
}

void refuse_azure_maintenance(Derivation *derivation) {
    Maintenance *window = &derivation->cluster->maintenance;
    Setting *duration = &window->duration;
    if (known(&window->start) && start_of(&window->start) < 0)
        add_help(refuse_value(derivation, &window->start, window->start.span, "this is not a time of day"),
                 "write HH:MM in UTC, such as \"02:00\"");
    if (known(duration) && (duration->number % HOUR != 0 || duration->number / HOUR < SHORTEST_HOURS ||
                            duration->number / HOUR > DAY_HOURS))
        add_help(refuse_value(derivation, duration, duration->span,
                              "a maintenance window on AKS lasts from 4 to 24 whole hours"),
                 "write it like 4h");
}

static bool opens_on(const Azure *azure, int day) {
    const Setting *days = &azure->cluster->maintenance.days;
    return absent(days) || is(days, text_lower(azure->arena, week[day]));
}

// `day` is NULL for every day.
static void set_schedule(const Azure *azure, const char *block, const char *day) {
    const Maintenance *window = &azure->cluster->maintenance;
    int start = (int)start_of(&window->start);
    Term *schedule = map_at(azure->aks, block);
    set_text(schedule, "frequency", day ? "Weekly" : "Daily");
    set_int(schedule, "interval", 1);
    set_text(schedule, "day_of_week", day);
    set(schedule, "start_time", term_format(azure->arena, "%02d:%02d", start / HOUR, start % HOUR / 60));
    set_text(schedule, "utc_offset", "+00:00");
    set_int(schedule, "duration", window->duration.number / HOUR);
}

// The whole hours that lie inside a window, which may have opened the day before.
static void set_release_hours(const Azure *azure) {
    const Maintenance *window = &azure->cluster->maintenance;
    int64_t start = start_of(&window->start);
    int64_t first = (start + HOUR - 1) / HOUR;
    int64_t end = (start + window->duration.number) / HOUR;
    for (int day = 0; day < WEEK_DAYS; day++) {
        Term *hours = term_list(azure->arena);
        for (int hour = 0; hour < DAY_HOURS; hour++)
            if ((opens_on(azure, day) && hour >= first && hour < end) ||
                (opens_on(azure, (day + WEEK_DAYS - 1) % WEEK_DAYS) && hour + DAY_HOURS < end))
                term_append(hours, term_int(azure->arena, hour));
        if (hours->items.count == 0)
            continue;
        Term *allowed = add_block(azure->aks, "maintenance_window.allowed");
        set_text(allowed, "day", week[day]);
        set(allowed, "hours", hours);
    }
}

void azure_lower_maintenance(const Azure *azure) {
    if (!azure->cluster->maintenance.head.written)
        return;
    Strings days = {0};
    for (int day = 0; day < WEEK_DAYS; day++)
        if (opens_on(azure, day))
            list_add(azure->arena, &days, week[day]);
    bool daily = days.count == WEEK_DAYS;
    set_release_hours(azure);
    set_schedule(azure, "maintenance_window_auto_upgrade", daily ? NULL : days.items[0]);
    set_schedule(azure, "maintenance_window_node_os", daily ? NULL : days.items[days.count - 1]);
}
