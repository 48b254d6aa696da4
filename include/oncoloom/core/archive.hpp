#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>

#include "oncoloom/core/matrix.hpp"
#include "oncoloom/core/names.hpp"

namespace oncoloom {

/// Named arrays, texts and lists of names: a model, or the result of a unit of work.
/// The getters throw InputError for an entry that is absent, or not of the type and shape asked for.
struct Archive {
  using Array = std::variant<Matrix<float>, Matrix<double>, Matrix<Index>>;
  /// A number of rows or columns that an array must have; none accepts any.
  using Extent = std::optional<std::size_t>;

  std::string source = "archive";  ///< For messages; not stored.
  std::map<std::string, Array> arrays;
  std::map<std::string, std::string> texts;
  std::map<std::string, Names> lists;

  template <class T>
  [[nodiscard]] const Matrix<T>& array(const std::string& name, Extent rows = {}, Extent cols = {}) const;
  /// A row of indices, each of which must be below `limit`.
  [[nodiscard]] Indices indices(const std::string& name, std::size_t limit) const;
  [[nodiscard]] const std::string& text(const std::string& name) const;
  [[nodiscard]] const Names& list(const std::string& name) const;

  /// Numbers are kept as text that reads back exactly.
  void set_number(const std::string& name, double value);
  [[nodiscard]] double number(const std::string& name) const;
  /// A number that must be whole and not negative.
  [[nodiscard]] Index count(const std::string& name) const;

  /// Throws InputError: the entry `name` is not what a file of ours would hold.
  [[noreturn]] void reject(const std::string& name) const;
};

}  // namespace oncoloom
