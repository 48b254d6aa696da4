#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "oncoloom/core/monitor.hpp"
#include "oncoloom/core/table.hpp"

namespace oncoloom {

/// A TCGA barcode, in capitals and with dashes even where R wrote dots.
struct Barcode {
  static constexpr std::size_t patient_length = 12;
  static constexpr std::size_t sample_length = 15;

  std::string text;

  [[nodiscard]] static std::optional<Barcode> parse(std::string_view id);
  /// Sample types 10 and up are normal tissue and controls. A patient's barcode has no type.
  [[nodiscard]] bool is_normal() const { return text.size() >= sample_length && text[13] != '0'; }
};

/// The samples that several tables share, in id order.
struct Join {
  Names samples;              ///< As the first table spells them.
  std::vector<Indices> rows;  ///< For each table, the row of each shared sample.
};

/// Matches samples by id, and reports those left out.
///
/// Ids match as written, or as R's make.names() rewrites them when that matches more and is one-to-one.
/// TCGA barcodes match at the deepest level that pairs the most. There, of several barcodes, the first in
/// byte order stands for all, which prefers the primary tumour; normal tissue never stands for a patient.
/// Throws InputError if no sample is shared.
[[nodiscard]] Join join_samples(const std::vector<const Labels*>& tables, Monitor& monitor);

/// For each sample of `table`, its row of `sheet`, or `absent`. Unlike a join, this lets the samples of a
/// TCGA patient, normal tissue included, share the patient's row. Throws InputError if none has a row.
[[nodiscard]] Indices look_up_samples(const Labels& table, const Labels& sheet, Monitor& monitor);

/// The rows that are left of a table with TCGA barcodes, without normal tissue and with only the first of
/// each patient's tumours. Other ids all stay. Throws InputError if none is left.
[[nodiscard]] Indices one_tumour_per_patient(const Labels& table, Monitor& monitor);

/// An id as R's make.names() would write it, so that ids from either side compare equal.
[[nodiscard]] std::string syntactic_name(std::string_view id);

}  // namespace oncoloom
