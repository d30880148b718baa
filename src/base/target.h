// The kinds of output.
#ifndef KC_BASE_TARGET_H
#define KC_BASE_TARGET_H

typedef enum { TARGET_TERRAFORM, TARGET_PULUMI, TARGET_K8S, TARGET_COUNT } Target;

// In the order of Target.
#define TARGET_NAMES "terraform pulumi k8s"

#endif
