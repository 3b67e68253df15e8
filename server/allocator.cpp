#include <mimalloc.h>

namespace {

/// State is large and probed at random, so huge pages spare many misses in address translation. A thread's first
/// segment keeps small pages, which leaves idle connections small.
[[gnu::constructor]] void prefer_huge_pages() { mi_option_set_enabled_default(mi_option_large_os_pages, true); }

/// A busy source frees and takes tens of megabytes with each commit. Memory that went back to the system after the
/// usual 25 ms would be faulted in and zeroed again for the next.
[[gnu::constructor]] void keep_freed_memory_briefly() { mi_option_set_default(mi_option_decommit_delay, 500); }

}  // namespace
