#pragma once

#include <array>
#include <functional>
#include <vector>

#include "compute/cuda/gpu.hpp"
#include "oncoloom/compute/split.hpp"

namespace oncoloom::compute::cuda {

/// One unit's operations on their way to the GPU, which runs one chunk while the next is written.
class Queue {
 public:
  Queue();
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  /// Drops what has not been sent, since nothing can read its results.
  ~Queue();

  void push(const Operation& operation);
  /// The operation just pushed, while another may still be merged into it. Otherwise null.
  [[nodiscard]] Operation* last() const;

  /// Calls work(0) to work(count - 1), whose operations the GPU may run side by side.
  void side_by_side(std::size_t count, const std::function<void(std::size_t)>& work);
  [[nodiscard]] bool is_in_part() const { return in_part_; }

  /// These copy rows of four-byte words, which lie `stride` apart on the host.
  void upload(const void* from, std::size_t stride, Cells to);
  /// Waits for all that came before.
  void download(Cells from, void* to, std::size_t stride);
  void finish();

  /// Releases the GPU's memory, once the operations so far have run.
  void release_later(void* address) { open().garbage.push_back(address); }

  Scratch spelt;  ///< For rows of a 0/1 matrix as floats.

 private:
  struct Slot {
    Parcel* parcel = nullptr;
    bool posted = false;
    std::vector<void*> garbage;
  };

  [[nodiscard]] Slot& open() { return slots_[turn_]; }
  [[nodiscard]] Chunk& chunk() const { return *slots_[turn_].parcel->chunk; }
  [[nodiscard]] Operation* operations() const { return reinterpret_cast<Operation*>(chunk().bytes); }
  /// Makes room for an operation and for so many bytes of values, and returns where those go.
  float* reserve(std::size_t bytes);
  void append(const Operation& operation);
  void send();
  static void await(Slot& slot);

  std::array<Slot, parcels_per_unit> slots_;
  std::size_t turn_ = 0;

  // Of the open chunk.
  Count count_ = 0;
  std::size_t value_bytes_ = 0;
  double cost_ = 0;
  Count segments_ = 0;
  Count after_ = 0;  ///< What the next segment waits for.
  std::size_t widest_ = 1;
  bool in_segment_ = false;

  bool in_part_ = false;
};

/// This thread's queue, while it is OnDevice.
extern constinit thread_local Queue* queue;

}  // namespace oncoloom::compute::cuda
