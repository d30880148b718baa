// The bounds that keep any input from taking long or much. Past one, kc refuses and names it.
#ifndef KC_BASE_LIMITS_H
#define KC_BASE_LIMITS_H

enum {
    MAX_FILE_BYTES = 16 * 1024 * 1024,
    MAX_STATE_BYTES = 128 * 1024 * 1024,
    MAX_NESTING = 64,           // brackets, blocks, imports, YAML, resources that read each other
    MAX_RESOURCE_BLOCKS = 2000, // of one cluster
    MAX_EVALUATION_STEPS = 20 * 1000 * 1000,
    MAX_VALUE_BYTES = 256 * 1024 * 1024,  // of all values, or of one cluster's output, fully expanded
    MAX_ARENA_BYTES = 1024 * 1024 * 1024, // for one source, one cluster or one backend
};

#endif
