#include <fmt/format.h>

#include <algorithm>

#include "io/bed.hpp"
#include "io/records.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/io/spool.hpp"

namespace oncoloom::io {
namespace {

/// The columns of a table with a row for each variant that describe it; `absent` if they are not there.
struct Description {
  Index id, chromosome, position, ref, alt;

  explicit Description(const Records& records) {
    const auto find = [&](std::initializer_list<std::string_view> words) {
      for (const std::string_view word : words) {
        if (const Index column = records.find_column(word); column != absent) return column;
      }
      return absent;
    };
    chromosome = find({"chrom", "chr", "chromosome"});
    position = find({"pos", "position", "bp"});
    ref = find({"ref"});
    alt = find({"alt"});
    id = find({"variant", "variantid", "snp", "snpid", "rsid", "marker", "id"});
    if (id == absent && (!has_place() || records.header()[0].empty())) id = 0;
  }

  [[nodiscard]] bool has_place() const { return chromosome != absent && position != absent; }
  [[nodiscard]] bool uses(Index column) const {
    return column == id || column == chromosome || column == position || column == ref || column == alt;
  }
};

/// A call such as 0/1, 1|1 or ./.
std::optional<BedCode> code_of_call(std::string_view field) {
  if (field.size() != 3 || (field[1] != '/' && field[1] != '|')) return std::nullopt;
  const auto copies = std::ranges::count(field, '1');
  const auto called = copies + std::ranges::count(field, '0');
  if (called + std::ranges::count(field, '.') != 2) return std::nullopt;
  return called == 0 ? BedCode::missing : code_of_dosage(static_cast<double>(copies));
}

BedCode read_code(const Records& records, Index column) {
  const std::string_view field = records.fields()[column];
  if (field.size() == 1 && field[0] >= '0' && field[0] <= '2') return code_of_dosage(field[0] - '0');
  if (const auto code = code_of_call(field)) return *code;
  const auto dosage = records.try_number(column);
  if (dosage ? *dosage < 0 || *dosage > 2 : !is_missing(field)) {
    records.reject(column, "0 to 2 copies of the ALT allele", "write NA for a missing call");
  }
  return code_of_dosage(dosage.value_or(not_available));
}

Variant named(std::string_view id) { return parse_locus(id).value_or(Variant{.id = id}); }

SamplesIn orientation(const Source& source, const Hints& hints, Monitor& monitor) {
  Monitor silent;
  Records records(source, Records::Layout::table, silent);
  const Names& header = records.header();
  if (records.find_column("counted") != absent || records.find_column("pat") != absent ||
      records.find_column("format") != absent) {
    throw InputError(source.name() + ": this looks like PLINK's .raw or .traw, or a VCF without its header",
                     "give the PLINK bed or the whole VCF, which say which allele is ALT");
  }
  if (!records.next()) throw InputError(source.name() + ": the file has a header but no rows");
  const Index sample_column = find_sample_column(header);
  const std::string first_row(records.fields()[0]);
  const std::string first_id(records.fields()[sample_column == absent ? 0 : sample_column]);
  const auto decide = [&](SamplesIn way, std::string_view reason) {
    monitor.note(fmt::format("{}: samples in {}, {}", source.name(),
                             way == SamplesIn::rows ? "rows" : "columns", reason));
    return way;
  };
  if (hints.samples_in) return decide(*hints.samples_in, "as --samples-in says");
  if (Description(records).has_place() || parse_locus(first_row)) {
    return decide(SamplesIn::columns, "since the rows are places in the genome");
  }
  if (parse_locus(header.back()))
    return decide(SamplesIn::rows, "since the columns are places in the genome");
  const NameIndex known(hints.samples);
  const bool above = std::ranges::any_of(header, [&](const auto& id) { return known.find(id) != absent; });
  if (above != (known.find(first_id) != absent)) {
    return decide(above ? SamplesIn::columns : SamplesIn::rows, "by the ids of the phenotypes");
  }
  if (is_one_of(keyword(header[0]), {"variant", "variantid", "snp", "snpid", "rsid", "marker"})) {
    return decide(SamplesIn::columns, "by the corner cell");
  }
  if (sample_column != absent && keyword(header[sample_column]) != "id") {
    return decide(SamplesIn::rows, "by the corner cell");
  }
  throw InputError(fmt::format("{}: cannot tell whether the samples are the rows ({}) or the columns ({})",
                               source.name(), first_id, header.back()),
                   "give --samples-in rows or --samples-in columns");
}

/// The header's names for `columns`, which must be distinct.
Names distinct_titles(const Records& records, const Indices& columns) {
  const NameIndex index(records.header());
  for (const Index column : columns) {
    if (index.find(records.header()[column]) != column)
      records.reject(column, "a name that no other column has");
  }
  if (columns.empty()) records.reject_row("expected a column of ids and columns of genotypes");
  return pick(records.header(), columns);
}

Bed convert_variant_rows(Records& records) {
  const Description about(records);
  const Indices columns = indices_where(records.header().size(), [&](Index i) { return !about.uses(i); });
  Names samples = distinct_titles(records, columns);
  BedWriter bed;
  std::vector<BedCode> codes(columns.size());
  while (records.next()) {
    const auto field = [&](Index column) { return column == absent ? "" : records.fields()[column]; };
    std::string id = about.has_place() && is_missing(field(about.id)) ? "" : records.name(about.id);
    Variant variant = named(id);
    if (about.has_place()) {
      variant.chromosome = field(about.chromosome);
      variant.position = records.whole_number(about.position);
    }
    if (about.ref != absent && about.alt != absent) {
      variant.ref = field(about.ref);
      variant.alt = field(about.alt);
    }
    if (id.empty()) {
      id = fmt::format("{}:{}", records.name(about.chromosome), variant.position);
      if (!variant.ref.empty()) id += fmt::format(":{}:{}", variant.ref, variant.alt);
      variant.id = id;
    }
    for (std::size_t i = 0; i < columns.size(); ++i) codes[i] = read_code(records, columns[i]);
    bed.add(variant, codes);
  }
  return bed.finish(std::move(samples));
}

/// Turns rows of samples into rows of variants by way of the disk, a strip of samples at a time.
class Turner {
 public:
  explicit Turner(std::size_t variants) : variants_(variants), strip_(variants * strip_bytes, '\0') {}

  void set(std::size_t variant, BedCode code) {
    char& byte = strip_[variant * strip_bytes + samples_ / 4 % strip_bytes];
    byte = static_cast<char>(byte | static_cast<int>(code) << (2 * (samples_ % 4)));
  }
  void end_sample() {
    if (++samples_ % (4 * strip_bytes) != 0) return;
    strips_.append(std::span<const char>(strip_));
    std::ranges::fill(strip_, '\0');
  }

  /// Calls use(variant, row) for each variant in turn.
  template <class Use>
  void for_each_row(Use use) {
    constexpr std::size_t together = 256;
    strips_.append(std::span<const char>(strip_));
    const std::size_t strips = samples_ / (4 * strip_bytes) + 1;
    std::string pieces(strips * together * strip_bytes, '\0');
    std::string row;
    for (std::size_t first = 0; first < variants_; first += together) {
      const std::size_t count = std::min(together, variants_ - first);
      for (std::size_t s = 0; s < strips; ++s) {
        strips_.read((s * variants_ + first) * strip_bytes,
                     std::span(pieces).subspan(s * together * strip_bytes, count * strip_bytes));
      }
      for (std::size_t v = 0; v < count; ++v) {
        row.clear();
        for (std::size_t s = 0; s < strips; ++s)
          row.append(pieces, (s * together + v) * strip_bytes, strip_bytes);
        use(first + v, std::string_view(row).substr(0, bed_row_bytes(samples_)));
      }
    }
  }

 private:
  static constexpr std::size_t strip_bytes = 24;

  std::size_t variants_;
  std::size_t samples_ = 0;
  std::string strip_;
  Spool strips_;
};

Bed convert_sample_rows(Records& records) {
  const Index titled = find_sample_column(records.header());
  const Index id_column = titled == absent ? 0 : titled;
  const Index family = records.find_column("fid");
  const Indices columns =
      indices_where(records.header().size(), [&](Index i) { return i != id_column && i != family; });
  const Names ids = distinct_titles(records, columns);
  Turner turner(ids.size());
  UniqueIds samples;
  while (records.next()) {
    samples.add(records.name(id_column), records);
    for (std::size_t v = 0; v < columns.size(); ++v) turner.set(v, read_code(records, columns[v]));
    turner.end_sample();
  }
  BedWriter bed;
  turner.for_each_row([&](std::size_t v, std::string_view row) { bed.add(named(ids[v]), row); });
  return bed.finish(samples.take());
}

}  // namespace

Bed convert_matrix(const Source& source, const Hints& hints, Monitor& monitor) {
  const SamplesIn way = orientation(source, hints, monitor);
  Records records(source, Records::Layout::table, monitor);
  return way == SamplesIn::columns ? convert_variant_rows(records) : convert_sample_rows(records);
}

}  // namespace oncoloom::io
