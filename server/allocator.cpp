// jemalloc's settings, which it finds by this name.
//
// - One arena. State is made by whichever thread runs an epoch and freed by whichever evicts it, so heaps of threads'
//   own would each grow to the whole budget.
// - Freed memory is kept for a second, large blocks too. A busy source frees and takes tens of megabytes with each
//   commit, which would otherwise be faulted in and zeroed again for the next.
// - No huge pages, even where the kernel gives them unasked. It would fill in ranges that jemalloc has given back and
//   so never looks at again, and resident memory would creep up for hours.
// - A slab holds 16 nodes of trees, not 2, since making and freeing slabs would take a tenth of the time.
// - Threads cache few blocks, since each connection has one.
extern "C" {
const char* malloc_conf =
    "narenas:1,thp:never,background_thread:true,dirty_decay_ms:1000,muzzy_decay_ms:0,oversize_threshold:0,"
    "tcache_max:4096,tcache_nslots_small_max:64,slab_sizes:1024-2048:8";
}
