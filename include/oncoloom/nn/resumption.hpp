#pragma once

#include <functional>
#include <vector>

#include "oncoloom/compute/buffer.hpp"
#include "oncoloom/core/archive.hpp"
#include "oncoloom/core/monitor.hpp"

namespace oncoloom::nn {

/// Saves or restores whatever is passed to keep(), so that one list of a training's state serves for both.
/// Only the release that saved it ever restores it, so the order of the calls is all that names a value.
class Snapshot {
 public:
  enum class Mode : bool { save, restore };
  Snapshot(Archive& archive, Mode mode) : archive_(archive), mode_(mode) {}

  template <class First, class Second, class... Rest>
  void keep(First& first, Second& second, Rest&... rest) {
    keep(first);
    keep(second, rest...);
  }

  template <class T>
    requires std::is_trivially_copyable_v<T>
  void keep(std::vector<T>& values) {
    const std::span<const std::byte> bytes = exchange(std::as_bytes(std::span(values)));
    if (mode_ == Mode::save) return;
    values.resize(bytes.size() / sizeof(T));
    std::ranges::copy(bytes.first(values.size() * sizeof(T)),
                      std::as_writable_bytes(std::span(values)).begin());
  }

  template <class T>
    requires std::is_trivially_copyable_v<T>
  void keep(T& value) {
    const std::span<std::byte> own = std::as_writable_bytes(std::span(&value, 1));
    const std::span<const std::byte> bytes = exchange(own);
    if (bytes.size() != own.size()) archive_.reject("state");
    if (mode_ == Mode::restore) std::ranges::copy(bytes, own.begin());
  }

  /// Its shape must be the one saved.
  void keep(const compute::Tensor& tensor);
  void keep(std::vector<compute::Tensor>& tensors);

 private:
  /// Saves `bytes` and returns them, or returns those saved.
  std::span<const std::byte> exchange(std::span<const std::byte> bytes);

  Archive& archive_;
  Mode mode_;
  std::size_t count_ = 0;
};

/// The monitor of a long training that can stop between rounds, such as epochs, and later go on to the very
/// result that it would have had. An interruption waits for the end of the round if the state can be kept.
/// A unit of work may have one at a time.
class Resumption : public Stage {
 public:
  /// `state` passes all that changes from round to round to its argument. If the unit was interrupted
  /// before, this restores it.
  Resumption(Monitor& whole, std::function<void(Snapshot&)> state);

  void progress(std::string_view task, double fraction) override;
  /// Saves the state and throws Interrupted, if that is waiting.
  void between_rounds();

 private:
  std::function<void(Snapshot&)> state_;
  bool interrupted_ = false;
};

}  // namespace oncoloom::nn
