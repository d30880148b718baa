// Accepted fields that AWS cannot honour together. All of it copes with broken settings.
#ifndef KC_CLOUD_AWS_REFUSALS_H
#define KC_CLOUD_AWS_REFUSALS_H

#include "model/derive.h"

void refuse_aws_pool(Derivation *derivation, Pool *pool);

// Reports a value that AWS would refuse, and marks the setting broken. The caller adds the help.
Diagnostic *refuse_aws_value(Derivation *derivation, Setting *setting, Span span, const char *message);

bool is_made_of(const char *text, const char *punctuation); // and of ASCII letters and digits

#endif
