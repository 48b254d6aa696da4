#pragma once

#include <condition_variable>
#include <mutex>

namespace oncoloom::loa {

/// Holds a thread back until there is memory for its gene. The scheduler's own limit goes by the largest
/// unit, which here may need ten thousand times what most do.
class Budget {
 public:
  explicit Budget(std::size_t bytes) : bytes_(bytes) {}

  /// A share that is more than the whole is given once no other is out.
  class Share {
   public:
    Share(Budget& budget, std::size_t bytes) : budget_(budget), bytes_(bytes) {
      std::unique_lock lock(budget_.mutex_);
      budget_.freed_.wait(lock,
                          [&] { return budget_.used_ == 0 || budget_.used_ + bytes_ <= budget_.bytes_; });
      budget_.used_ += bytes_;
    }
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share() {
      const std::scoped_lock lock(budget_.mutex_);
      budget_.used_ -= bytes_;
      budget_.freed_.notify_all();
    }

   private:
    Budget& budget_;
    std::size_t bytes_;
  };

 private:
  std::size_t bytes_;
  std::size_t used_ = 0;
  std::mutex mutex_;
  std::condition_variable freed_;
};

}  // namespace oncoloom::loa
