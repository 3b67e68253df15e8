#include "storage/pages/stored_tree.h"

#include <algorithm>
#include <vector>

#include "storage/pages/page_cache.h"

namespace freshet {
namespace {

void gather_changed(Page& page, std::vector<std::vector<Page*>>& by_height) {
  if (page.address()) return;
  const auto height = static_cast<size_t>(page.height());
  by_height.resize(std::max(by_height.size(), height + 1));
  by_height[height].push_back(&page);
  for (size_t i = 0; height > 0 && i < page.inner().count(); ++i) gather_changed(*page.inner().child(i), by_height);
}

}  // namespace

void store_trees(std::span<Page* const> roots) {
  std::vector<std::vector<Page*>> by_height;
  for (Page* root : roots) gather_changed(*root, by_height);
  for (const std::vector<Page*>& pages : by_height) PageCache::write(pages);
}

PagePtr open_tree(const PageStore& store, PageAddress root, int height) {
  if (height == 0) return Page::of_stored_leaf(root);
  PagePtr page;
  store.read({&root, 1}, [&](std::string_view bytes) {
    const auto open_child = [&](uint64_t address) { return open_tree(store, {address}, height - 1); };
    page = Page::create(TreeNode::decode_inner(bytes, height, open_child), root);
  });
  return page;
}

}  // namespace freshet
