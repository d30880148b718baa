// What surrounds a cluster on every cloud: inputs, outputs and patches.
#ifndef KC_CLOUD_AROUND_H
#define KC_CLOUD_AROUND_H

#include "cloud/lowering.h"

void lower_inputs(Lowering *lowering);
void lower_outputs(Lowering *lowering);
void lower_targets(Lowering *lowering);
void lower_patches(Lowering *lowering);
void lower_adoption(Lowering *lowering);

#endif
