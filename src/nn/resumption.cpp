#include "oncoloom/nn/resumption.hpp"

#include "oncoloom/core/error.hpp"

namespace oncoloom::nn {

std::span<const std::byte> Snapshot::exchange(std::span<const std::byte> bytes) {
  const std::string name = std::to_string(count_++);
  if (mode_ == Mode::save) {
    Matrix<Index> words(1, (bytes.size() + sizeof(Index) - 1) / sizeof(Index));
    std::ranges::copy(bytes, std::as_writable_bytes(words.flat()).begin());
    archive_.arrays[name] = std::move(words);
    archive_.set_number(name, static_cast<double>(bytes.size()));
    return bytes;
  }
  const std::span<const std::byte> saved = std::as_bytes(archive_.array<Index>(name).flat());
  return saved.first(std::min<std::size_t>(saved.size(), archive_.count(name)));
}

void Snapshot::keep(const compute::Tensor& tensor) {
  const std::string name = std::to_string(count_++);
  if (mode_ == Mode::save) {
    archive_.arrays[name] = compute::download(tensor);
  } else {
    compute::upload(archive_.array<float>(name, tensor.rows, tensor.cols).flat(), tensor);
  }
}

void Snapshot::keep(std::vector<compute::Tensor>& tensors) {
  for (const compute::Tensor& tensor : tensors) keep(tensor);
}

Resumption::Resumption(Monitor& whole, std::function<void(Snapshot&)> state)
    : Stage(whole, 0, 1), state_(std::move(state)) {
  if (Archive* saved = saved_state(); saved != nullptr && !saved->arrays.empty()) {
    Snapshot snapshot(*saved, Snapshot::Mode::restore);
    state_(snapshot);
    *saved = {};
  }
}

void Resumption::progress(std::string_view task, double fraction) {
  if (interrupted_) return;
  try {
    Stage::progress(task, fraction);
  } catch (const Interrupted&) {
    if (saved_state() == nullptr) throw;
    interrupted_ = true;
  }
}

void Resumption::between_rounds() {
  if (!interrupted_) return;
  Snapshot snapshot(*saved_state(), Snapshot::Mode::save);
  state_(snapshot);
  throw Interrupted();
}

}  // namespace oncoloom::nn
