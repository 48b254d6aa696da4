#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "oncoloom/cohort/associations.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/parallel.hpp"
#include "oncoloom/core/resources.hpp"

namespace oncoloom::cohort {

/// Each i below `count` with each j below `others`; or, within one table, with each j above i.
/// A pair may give a Row, and ranking those needs as much memory again.
template <class Row>
class Pairing {
 public:
  /// Throws if there is no pair, or too many. `hint` says how to have fewer.
  Pairing(std::size_t count, std::size_t others, bool within, bool keeps_all, std::string hint)
      : count_(count), others_(others), within_(within), keeps_all_(keeps_all), hint_(std::move(hint)) {
    const std::size_t pairs = before(count);
    if (pairs == 0) throw InputError("there are fewer than two usable features, and so no pair to test");
    if (pairs > max_pairs) {
      throw InputError(fmt::format("{} pairs are more than the limit of {}", pairs, max_pairs),
                       "choose features with --feature-list, or with oncoloom-prep matrix --top-variance");
    }
    if (keeps_all) require_rows(2 * pairs, pairs);
  }

  [[nodiscard]] std::size_t size() const { return before(count_); }
  [[nodiscard]] std::size_t first_partner(std::size_t i) const { return within_ ? i + 1 : 0; }

  /// Calls test(first, last, rows) for strips of i, to append their rows. Returns all those, in order.
  template <class Test>
  [[nodiscard]] std::vector<Row> run(Monitor& monitor, const Test& test) const {
    const std::size_t height = std::clamp<std::size_t>(count_ / 64 * 4, 1, 32);
    std::vector<std::vector<Row>> strips(4 * static_cast<std::size_t>(thread_count()));
    std::vector<Row> rows;
    if (keeps_all_) rows.reserve(size());
    for (std::size_t start = 0; start < count_; start += height * strips.size()) {
      parallel_for(strips.size(), [&](std::size_t s) {
        const std::size_t first = std::min(count_, start + s * height);
        monitor.progress("pairing", static_cast<double>(before(first)) / static_cast<double>(size()));
        strips[s].clear();
        if (first < count_) test(first, std::min(count_, first + height), strips[s]);
      });
      for (const std::vector<Row>& strip : strips) {
        if (const std::size_t kept = rows.size() + strip.size(); kept > rows.capacity()) {
          require_rows(2 * kept, kept);
          rows.reserve(2 * kept);
        }
        rows.append_range(strip);
      }
    }
    require_rows(rows.size(), rows.size());
    return rows;
  }

 private:
  /// The pairs of those below i.
  [[nodiscard]] std::size_t before(std::size_t i) const {
    return within_ ? i * (2 * count_ - i - 1) / 2 : i * others_;
  }

  void require_rows(std::size_t rows, std::size_t pairs) const {
    require_memory(static_cast<double>(rows * sizeof(Row)), fmt::format("ranking {} pairs", pairs), hint_);
  }

  std::size_t count_;
  std::size_t others_;
  bool within_;
  bool keeps_all_;
  std::string hint_;
};

}  // namespace oncoloom::cohort
