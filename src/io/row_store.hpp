#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "oncoloom/core/matrix.hpp"

namespace oncoloom::io {

/// Room for a matrix whose size is known only once it is read. The room is taken from the system in blocks,
/// which go back as the matrix fills, so that reading never holds two copies.
class RowStore {
 public:
  /// Consecutive rows. They keep their block alive.
  template <class T>
  struct Rows {
    std::shared_ptr<T> values;
    std::size_t count = 0;
  };

  /// Zeros. Any number of threads may ask at once.
  template <class T>
  [[nodiscard]] std::shared_ptr<T> room_for(std::size_t count) {
    return std::static_pointer_cast<T>(allocate(count * sizeof(T)));
  }
  /// The bytes handed out so far.
  [[nodiscard]] std::size_t size();

  /// `stretches` one below the other, or that transposed.
  template <class T>
  [[nodiscard]] Matrix<T> assemble(std::vector<Rows<T>> stretches, std::size_t cols, bool transpose);

 private:
  std::shared_ptr<void> allocate(std::size_t bytes);

  std::mutex mutex_;
  std::shared_ptr<char> block_;
  std::span<char> free_;  ///< The rest of block_.
  std::size_t size_ = 0;
};

}  // namespace oncoloom::io
