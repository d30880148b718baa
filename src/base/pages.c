// Hundreds of page faults take longer than compiling a cluster does, and a huge page takes one.
#define _DEFAULT_SOURCE // NOLINT: the C library's switch for madvise, which is beyond POSIX
#include "base/pages.h"

#include <stdint.h>
#include <sys/mman.h>

char *prefer_huge_pages(char *block, size_t size) {
    size_t skipped = HUGE_PAGE_SIZE - (uintptr_t)block % HUGE_PAGE_SIZE;
#if defined(MADV_HUGEPAGE)
    (void)madvise(block + skipped, size - skipped, MADV_HUGEPAGE);
#else
    (void)size;
#endif
    return block + skipped;
}
