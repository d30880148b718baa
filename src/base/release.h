#ifndef KC_BASE_RELEASE_H
#define KC_BASE_RELEASE_H

#define KC_VERSION "0.1.0"

#endif
