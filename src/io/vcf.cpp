#include <fmt/format.h>

#include <algorithm>

#include "io/htslib.hpp"
#include "io/loci.hpp"
#include "io/vcf_calls.hpp"
#include "io/vcf_sites.hpp"
#include "oncoloom/core/error.hpp"
#include "oncoloom/core/parallel.hpp"

// VCF's text is parsed here and not by htslib, which converts every field of every sample, on one thread.
namespace oncoloom::io {
namespace {

enum Column : unsigned char { chrom, pos, id, ref, alt, qual, filter, info, format, fixed_columns };

/// The text that one thread converts at a time.
constexpr std::size_t share_bytes = std::size_t{1} << 18;

/// Alone, a thread keeps its text in the cache; together, they should seldom wait for each other.
std::size_t batch_bytes() {
  return share_bytes * static_cast<std::size_t>(thread_count() == 1 ? 2 : 4 * std::min(thread_count(), 16));
}

/// Converts lines, one after another.
class Parser {
 public:
  explicit Parser(const Names& samples) : calls_(samples) {}

  void convert(std::string_view line, const std::vector<Span>& spans) {
    if (line.starts_with('#')) throw Malformed("expected a record, found a second header");
    std::array<std::string_view, fixed_columns> columns;
    for (std::string_view& column : columns) {
      if (line.empty()) throw Malformed("expected nine columns and then the samples, with tabs between");
      column = take_part(line, "\t");
    }
    const auto position = parse_position(columns[pos]);
    if (!position)
      throw Malformed(fmt::format("column 2: expected a position, found \"{:.60}\"", columns[pos]));
    for (const Column column : {chrom, ref, alt, filter}) {
      if (columns[column].empty()) throw Malformed(fmt::format("column {} is empty", column + 1));
    }
    site_.chromosome = columns[chrom];
    site_.position = *position;
    if (!site_.is_within(spans)) return;
    site_.id = columns[id];
    site_.alleles = {columns[ref]};
    while (!columns[alt].empty() && columns[alt] != ".")
      site_.alleles.push_back(take_part(columns[alt], ","));
    site_.passes = columns[filter] == "." || columns[filter] == "PASS";
    site_.called = calls_.load(columns[format], line, site_.alleles.size());
    sites.add(site_, [&](int allele) { return calls_.codes(allele); });
  }

  Sites sites;

 private:
  Site site_;
  Calls calls_;
};

class Converter {
 public:
  Converter(const Source& source, const std::vector<Span>& spans) : source_(source), spans_(spans) {}

  Bed run(Monitor& monitor) {
    ByteReader bytes(source_);
    std::string buffer;
    bool may_seek = !spans_.empty();
    for (std::size_t held = 0, count = 1; count > 0;) {
      // A header, or a small file, is read without first filling a large buffer.
      buffer.resize(std::max({buffer.size(), 2 * held, samples_.empty() ? 1 << 16 : batch_bytes()}));
      count = bytes.read(std::span(buffer).subspan(held));
      std::string_view text(buffer.data(), held + count);
      const std::size_t whole = count == 0 ? text.size() : text.rfind('\n') + 1;
      const std::string_view records = after_header(text.substr(0, whole));
      if (!samples_.empty() && std::exchange(may_seek, false) && read_by_index()) break;
      convert(records);
      held = text.size() - whole;
      if (whole > 0) std::ranges::copy(text.substr(whole), buffer.begin());
    }
    if (samples_.empty()) reject_header();
    dropped_.report_dropped(source_.name(), monitor);
    return bed_.finish(std::move(samples_));
  }

 private:
  static std::string_view take_line(std::string_view& text) {
    const std::string_view line = take_part(text, "\n");
    return line.substr(0, line.find_last_not_of(" \t\r") + 1);
  }

  [[noreturn]] void reject_header() const {
    throw InputError(fmt::format("{}:{}: the VCF header is malformed", source_.name(), lines_),
                     "it runs from ##fileformat to a tab-separated #CHROM line, with LF or CRLF after each");
  }

  /// Reads any of the header that `text` starts with, and returns the rest.
  std::string_view after_header(std::string_view text) {
    while (samples_.empty() && !text.empty()) {
      std::string_view line = take_line(text);
      if (++lines_ == 1 || line.empty() || line.starts_with("##")) continue;
      for (const char* title : {"#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO"}) {
        if (take_part(line, "\t") != title) reject_header();
      }
      if (!line.empty() && take_part(line, "\t") != "FORMAT") reject_header();
      while (!line.empty()) samples_.emplace_back(take_part(line, "\t"));
      require_samples(samples_, source_.name());
    }
    return text;
  }

  bool read_by_index() {
    std::string text;
    by_index_ = true;
    by_index_ = for_each_indexed_line(source_, spans_, [&](std::string_view line) {
      (text += line) += '\n';
      if (text.size() < batch_bytes()) return;
      convert(text);
      text.clear();
    });
    convert(text);
    return by_index_;
  }

  /// `text` is whole lines.
  void convert(std::string_view text) {
    std::vector<std::string_view> lines;
    Indices starts;  // of the shares
    for (std::size_t due = SIZE_MAX; !text.empty(); lines.push_back(take_line(text))) {
      if (text.size() > due) continue;
      starts.push_back(static_cast<Index>(lines.size()));
      due = text.size() - std::min(text.size(), share_bytes);
    }
    while (parsers_.size() < starts.size()) parsers_.emplace_back(samples_);
    parallel_for(starts.size(), [&](std::size_t s) {
      for (std::size_t i = starts[s]; i < (s + 1 < starts.size() ? starts[s + 1] : lines.size()); ++i) {
        try {
          if (!lines[i].empty()) parsers_[s].convert(lines[i], spans_);
        } catch (const Malformed& fault) {
          if (by_index_) reject_indexed(source_);
          throw InputError(fmt::format("{}:{}: {}", source_.name(), lines_ + i + 1, fault.what()));
        }
      }
    });
    lines_ += lines.size();
    for (Parser& parser : parsers_) {
      parser.sites.move_to(bed_);
      dropped_.take_dropped(parser.sites);
    }
  }

  const Source& source_;
  const std::vector<Span>& spans_;
  Names samples_;
  std::size_t lines_ = 0;
  bool by_index_ = false;
  std::vector<Parser> parsers_;
  BedWriter bed_;
  Sites dropped_;
};

}  // namespace

Bed convert_vcf(const Source& source, const std::vector<Span>& spans, Monitor& monitor) {
  return Converter(source, spans).run(monitor);
}

}  // namespace oncoloom::io
