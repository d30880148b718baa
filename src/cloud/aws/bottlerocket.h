// Bottlerocket's user data: the user's TOML, with kc's settings added to it.
#ifndef KC_CLOUD_AWS_BOTTLEROCKET_H
#define KC_CLOUD_AWS_BOTTLEROCKET_H

#include "cloud/aws/aws.h"

Term *aws_bottlerocket_settings(const Aws *aws, const Pool *pool); // NULL if there are none

// A setting in `user_data` that kc's own cannot stand beside, with dots; or NULL.
const char *aws_bottlerocket_clash(Arena *arena, const Cluster *cluster, const Pool *pool);

#endif
