// The types of YAML's plain scalars.
#ifndef KC_EVAL_SCALARS_H
#define KC_EVAL_SCALARS_H

#include "eval/documents.h"
#include "eval/evaluator.h"

const Value *plain_scalar(Evaluator *ev, const char *text, Span span, YamlMeaning meaning);

#endif
