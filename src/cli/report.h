// Rendering diagnostics: as text on standard error, or as JSON, SARIF or GitHub's annotations on standard
// output.
#ifndef KC_CLI_REPORT_H
#define KC_CLI_REPORT_H

#include "base/diagnostic.h"
#include "cli/cli.h"

#include <jansson.h>

typedef enum { FORMAT_TEXT, FORMAT_JSON, FORMAT_GITHUB, FORMAT_SARIF } Format;

// --format and --strict, for the commands whose product is diagnostics.
extern const Flag REPORT_FLAGS[];

Format report_format(const Invocation *invocation);

// Whether they hold an error or, with --strict, a warning that does not rest on the date.
bool report_fails(const Invocation *invocation, const Diagnostics *diagnostics);

// Sorts them by place, and prints them.
void report_diagnostics(const Invocation *invocation, Diagnostics *diagnostics, Format format);

// "2 errors and 1 warning", or NULL if there are none.
const char *report_tally(const Invocation *invocation, const Diagnostics *diagnostics);

// For `kc diff`, whose reports hold diagnostics too.
json_t *report_json(const Diagnostic *diagnostic);
void report_add_github(Buffer *out, const Diagnostic *diagnostic);
void report_add_github_text(Buffer *out, const char *text,
                            bool is_property); // one part of a workflow command

#endif
