#include "oncoloom/core/archive.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "oncoloom/core/error.hpp"

namespace oncoloom {
namespace {

template <class Entry>
const Entry& entry(const Archive& archive, const std::map<std::string, Entry>& entries,
                   const std::string& name) {
  const auto found = entries.find(name);
  if (found == entries.end()) archive.reject(name);
  return found->second;
}

}  // namespace

template <class T>
const Matrix<T>& Archive::array(const std::string& name, Extent rows, Extent cols) const {
  const auto* found = std::get_if<Matrix<T>>(&entry(*this, arrays, name));
  if (found == nullptr || (rows && found->rows() != *rows) || (cols && found->cols() != *cols)) reject(name);
  return *found;
}
template const Matrix<float>& Archive::array(const std::string&, Extent, Extent) const;
template const Matrix<double>& Archive::array(const std::string&, Extent, Extent) const;
template const Matrix<Index>& Archive::array(const std::string&, Extent, Extent) const;

Indices Archive::indices(const std::string& name, std::size_t limit) const {
  const auto stored = array<Index>(name, 1).flat();
  if (std::ranges::any_of(stored, [&](Index i) { return i >= limit; })) reject(name);
  return {stored.begin(), stored.end()};
}

const std::string& Archive::text(const std::string& name) const { return entry(*this, texts, name); }

const Names& Archive::list(const std::string& name) const { return entry(*this, lists, name); }

void Archive::set_number(const std::string& name, double value) { texts[name] = fmt::format("{}", value); }

double Archive::number(const std::string& name) const {
  const std::string& stored = text(name);
  const char* last = stored.data() + stored.size();
  double value = 0;
  const auto [end, error] = std::from_chars(stored.data(), last, value);
  if (error != std::errc() || end != last) reject(name);
  return value;
}

Index Archive::count(const std::string& name) const {
  const double value = number(name);
  if (value != std::floor(value) || value < 0 || value >= absent) reject(name);
  return static_cast<Index>(value);
}

void Archive::reject(const std::string& name) const {
  throw InputError(fmt::format("{}: the entry \"{}\" is absent or malformed", source, name),
                   "the file is damaged, or was not written by this tool");
}

}  // namespace oncoloom
