#include <mimalloc.h>

namespace {

/// State is large and probed at random, so huge pages spare many misses in address translation. A thread's first
/// segment keeps small pages, which leaves idle connections small.
[[gnu::constructor]] void prefer_huge_pages() { mi_option_set_enabled_default(mi_option_large_os_pages, true); }

}  // namespace
