// What each cloud's naming scheme tells of a machine.
#ifndef KC_CATALOG_MACHINE_NAMES_H
#define KC_CATALOG_MACHINE_NAMES_H

#include "catalog/catalog.h"

// An unlisted machine, whose figures are all unknown.
Machine *machine_from_name(Arena *arena, Cloud cloud, const char *name);

// The same for one name after another, reading an AWS family's once. `last` starts zeroed.
Machine *machine_from_next_name(Arena *arena, Cloud cloud, const char *name, Machine *last);

// Reads the vCPUs and memory out of "n2-custom-4-8192" and its like. False if the name is not of that form.
bool read_custom_type(Arena *arena, Machine *machine);

#endif
