// Address ranges. Two CIDRs are either apart or one inside the other, so one pass in address order finds
// every overlap.
#include "check/ranges.h"

#include <stdlib.h>

static const Cidr private_spaces[] = {{0x0A000000, 8}, {0xAC100000, 12}, {0xC0A80000, 16}};

void ranges_add(Check *check, Ranges *ranges, const Setting *setting, const char *title) {
    Settings values = {0};
    if (check_sound(check, setting))
        setting_collect(check->arena, &values, setting);
    EACH (const Setting, value, values) {
        if (!check_sound(check, value))
            continue;
        list_add(check->arena, ranges, COPY(check->arena, Range, {value, title, ranges->count}));
    }
}

void ranges_add_subnets(Check *check, Ranges *ranges) {
    const Network *network = &check->cluster->network;
    bool carving_is_sound = !check_mistaken(check, &network->cidr) && !check_mistaken(check, &network->pods);
    EACH (const Subnet, subnet, network->subnets)
        if (subnet->head.written || carving_is_sound)
            ranges_add(check, ranges, &subnet->cidr, check_block_title(check->arena, &subnet->head));
}

static int compare_ranges(const void *left_item, const void *right_item) {
    const Range *left = *(const Range *const *)left_item;
    const Range *right = *(const Range *const *)right_item;
    Cidr first = cidr_network(left->setting->cidr);
    Cidr second = cidr_network(right->setting->cidr);
    if (first.address != second.address)
        return first.address < second.address ? -1 : 1;
    if (first.prefix != second.prefix)
        return first.prefix - second.prefix;
    return (left->order > right->order) - (left->order < right->order);
}

static Ranges by_address(Arena *arena, const Ranges *ranges) {
    Ranges sorted = {0};
    list_add_all(arena, &sorted, *ranges);
    if (sorted.count > 1)
        qsort((void *)sorted.items, sorted.count, sizeof(Range *), compare_ranges);
    return sorted;
}

static bool ranges_overlap(const Range *left, const Range *right) {
    return cidr_overlaps(left->setting->cidr, right->setting->cidr);
}

void ranges_each_overlap(Check *check, const Ranges *ranges,
                         void (*report)(Check *check, const Range *blamed, const Range *other, void *context),
                         void *context) {
    Ranges sorted = by_address(check->arena, ranges);
    const Range *outer = NULL;
    EACH (const Range, range, sorted) {
        if (!outer || !ranges_overlap(outer, range)) {
            outer = range;
            continue;
        }
        const Range *next = range_index + 1 < sorted.count ? sorted.items[range_index + 1] : NULL;
        bool swallows = next && ranges_overlap(outer, next) && !ranges_overlap(range, next);
        if (swallows || outer->order > range->order) {
            report(check, outer, range, context);
            outer = range;
        } else {
            report(check, range, outer, context);
        }
    }
}

Ranges ranges_outermost(Arena *arena, const Ranges *ranges) {
    Ranges sorted = by_address(arena, ranges);
    Ranges outermost = {0};
    EACH (const Range, range, sorted)
        if (outermost.count == 0 || !ranges_overlap(outermost.items[outermost.count - 1], range))
            list_add(arena, &outermost, range);
    return outermost;
}

const Range *ranges_find_overlap(const Ranges *outermost, Cidr cidr) {
    size_t low = 0;
    size_t high = outermost->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        Cidr candidate = outermost->items[middle]->setting->cidr;
        if (cidr_overlaps(candidate, cidr))
            return outermost->items[middle];
        if (candidate.address < cidr.address)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

Diagnostic *ranges_report_overlap(Check *check, Severity severity, const Range *blamed, const Range *other) {
    const Setting *here = blamed->setting;
    const Setting *there = other->setting;
    Span span = check_written_or(here, there->span);
    Diagnostic *diagnostic = check_report(check, severity, span, "%s (%s) overlaps %s (%s)", blamed->title,
                                          here->text, other->title, there->text);
    diagnostic_label(diagnostic, "%s",
                     cidr_extent_text(check->arena, here->written ? here->cidr : there->cidr));
    if (here->written && there->written)
        diagnostic_related(diagnostic, there->span, "%s", cidr_extent_text(check->arena, there->cidr));
    if (severity == SEVERITY_ERROR)
        check_doubt(check, here);
    return diagnostic;
}

int ranges_private_space(Cidr cidr) {
    for (size_t i = 0; i < COUNT_OF(private_spaces); i++)
        if (cidr_contains(private_spaces[i], cidr))
            return (int)i;
    return -1;
}

const char *ranges_unused_private(Check *check, int prefix) {
    Settings used = network_ranges(check->arena, &check->cluster->network);
    // Docker's bridge, and two ranges that AKS keeps.
    const Cidr avoided[] = {CIDR(172, 17, 0, 0, 16), CIDR(172, 30, 0, 0, 15)};
    Cidr *taken = arena_alloc(check->arena, (used.count + COUNT_OF(avoided)) * sizeof(Cidr));
    size_t count = 0;
    EACH (const Setting, setting, used)
        taken[count++] = cidr_network(setting->cidr);
    for (size_t i = 0; i < COUNT_OF(avoided); i++)
        taken[count++] = avoided[i];

    Cidr found;
    for (size_t i = 0; i < COUNT_OF(private_spaces); i++)
        if (cidr_first_free(private_spaces[i], prefix, taken, count, &found))
            return cidr_text(check->arena, found);
    return NULL;
}
