#pragma once

#include <array>
#include <functional>

#include "oncoloom/compute/buffer.hpp"

/// Sharing one training step among threads.
namespace oncoloom::compute {

struct Part {
  std::size_t index = 0;
  std::size_t first = 0;
  std::size_t count = 0;

  [[nodiscard]] View rows(View of) const { return of.empty() ? View() : of.row_range(first, count); }
  [[nodiscard]] View cols(View of) const { return of.empty() ? View() : of.col_range(first, count); }
};

/// Where a Split may cut.
struct Cuts {
  std::size_t least = 1;  ///< The fewest items in a part.
  std::size_t step = 1;   ///< Parts start at multiples of this.
};

/// Rows, columns or tiles, cut into parts that are each worth handing to another thread. The cuts follow
/// from the sizes alone, so no result depends on the threads.
class Split {
 public:
  static constexpr std::size_t most_parts = 32;

  /// `cost` is one item's, in multiply-adds.
  Split(std::size_t items, std::size_t cost, Cuts cuts = {});

  [[nodiscard]] std::size_t parts() const { return parts_; }
  [[nodiscard]] Part part(std::size_t index) const;

  /// Calls work(part) for each part, with the help of any threads that are idle. From call to call a thread
  /// gets the same parts, as far as it keeps up. Within a part of another Split, it all stays on that thread.
  template <class Work>
  void run(const Work& work) const {
    if (parts_ == 1) {
      work(Part{0, 0, items_});
    } else {
      run_parts(std::cref(work));
    }
  }

 private:
  void run_parts(const std::function<void(Part)>& work) const;

  std::size_t items_;
  std::size_t step_;
  std::size_t parts_;
};

/// Two pieces of work that share nothing they write, and each cost about `cost`.
template <class First, class Second>
void side_by_side(std::size_t cost, const First& first, const Second& second) {
  Split(2, cost).run([&](Part part) {
    if (part.first == 0) first();
    if (part.first + part.count == 2) second();
  });
}

/// Working space, of which each thread in a Split has its own. It grows to the largest shape asked for.
class Scratch {
 public:
  /// Valid until this thread's next call.
  [[nodiscard]] View take(std::size_t rows, std::size_t cols) const;

 private:
  mutable std::array<Tensor, Split::most_parts> seats_;
};

/// Adds `from` to `to`, and starts `from` again from zero.
void move_total(Total& from, Total& to);

}  // namespace oncoloom::compute
