// Memory in bulk, for arenas.
#ifndef KC_BASE_PAGES_H
#define KC_BASE_PAGES_H

#include <stddef.h>

enum { HUGE_PAGE_SIZE = 2 * 1024 * 1024 };

// The first huge page boundary in `block`, which is fresh from malloc and larger than a huge page. Asks the
// system to back what follows with huge pages, where it has them.
char *prefer_huge_pages(char *block, size_t size);

#endif
