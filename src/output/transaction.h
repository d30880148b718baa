// Carries out plans. Their files wait in a staging folder, so that memory does not grow with a fleet, and
// are renamed into place only once every cluster has compiled and every file has been written whole.
#ifndef KC_OUTPUT_TRANSACTION_H
#define KC_OUTPUT_TRANSACTION_H

#include "output/plan.h"

typedef struct Transaction Transaction;

// Waits until no other compile is writing to these output folders. Read their locks only afterwards.
// `chosen` is as in OutputFolder.
Transaction *transaction_begin(Arena *arena, const Strings *output_folders, bool chosen);

// After a failure, these three do nothing. What is staged first changes first.
void transaction_stage_source(Transaction *transaction, const FileContent *content);
void transaction_stage(Transaction *transaction, const Plan *plan);
void transaction_commit(Transaction *transaction);

// Removes whatever was staged and not committed, and lets the next compile in. Returns the first failure, or
// NULL.
const char *transaction_end(Transaction *transaction);

#endif
