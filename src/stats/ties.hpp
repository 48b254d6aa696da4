#pragma once

#include <cstddef>
#include <functional>

namespace oncoloom::stats {

/// Calls use(first, last) for each run of sorted items with the same key.
template <class Items, class Key, class Use>
void for_each_tie(const Items& items, Key key, Use use) {
  for (std::size_t first = 0, last = 0; first < items.size(); first = last) {
    ++last;
    while (last < items.size() && std::invoke(key, items[last]) == std::invoke(key, items[first])) ++last;
    use(first, last);
  }
}

}  // namespace oncoloom::stats
