// Where a generated Terraform root keeps its state. It is read from backend.tf, which is the same for a
// folder that is being compiled and for one that any release has written.
#ifndef KC_OUTPUT_STATE_H
#define KC_OUTPUT_STATE_H

#include "base/text.h"

#define BACKEND_FILE "backend.tf"

// Equal for two roots that have one state. NULL unless the settings say where that is, since -backend-config
// may then tell the roots apart.
const char *state_location(Arena *arena, const char *root_folder, const char *backend_text);

#endif
