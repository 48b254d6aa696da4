#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace oncoloom {

/// A failure that a user can act on: what() says where and what was found, hint() what to try.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, std::string hint = {})
      : std::runtime_error(message), hint_(std::move(hint)) {}

  [[nodiscard]] const std::string& hint() const noexcept { return hint_; }

 private:
  std::string hint_;
};

/// The data are malformed, or do not suit the analysis.
class InputError : public Error {
 public:
  using Error::Error;
};

/// The options are out of range, or contradict each other.
class UsageError : public Error {
 public:
  using Error::Error;
};

/// Thrown by a Monitor to cancel the work that reports to it.
class Interrupted : public Error {
 public:
  Interrupted() : Error("interrupted") {}
};

}  // namespace oncoloom
