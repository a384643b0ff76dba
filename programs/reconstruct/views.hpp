#pragma once

// A scan's frames, as line integrals.

#include "settings.hpp"

namespace programs {

/// Indices from `first` up to `end`.
struct Range {
  ts::Index first;
  ts::Index end;

  ts::Index size() const { return end - first; }
  ts::Slice slice() const { return ts::slice(first, end); }
};

/// Opens FILE, or FILE:/DATASET.
inline ts::StoredArray open_named(const std::string& name) {
  const std::size_t colon = std::filesystem::exists(name) ? std::string::npos : name.rfind(":/");
  return ts::open_array(name.substr(0, colon),
                        colon == std::string::npos ? "" : name.substr(colon + 1));
}

class Views {
 public:
  explicit Views(const Settings& settings)
      : scan(ts::open_scan(settings.scan, settings.dataset)), settings_(settings) {
    if (!settings.flats.empty()) scan.flats = open_named(settings.flats);
    if (!settings.darks.empty()) scan.darks = open_named(settings.darks);
    if (settings.air || settings.has_line_integrals) scan.flats.reset();
    if (settings.has_line_integrals) scan.darks.reset();
    if (!scan.flats && !settings.air && !settings.has_line_integrals)
      throw ts::ValueError(settings.scan +
                           " has no flats; give --flats, --air or --line-integrals");
    const ts::Shape& all = scan.projections.shape();
    for (const auto& [name, frames] : {std::pair("flats", scan.flats), {"darks", scan.darks}}) {
      const ts::Shape own = frames ? frames->shape() : all;
      if (own.rank() < 2 || own.rank() > 3 || own[-2] != all[1] || own[-1] != all[2])
        throw ts::ShapeError(std::string("the ") + name + " have shape " + to_string(own) +
                             ", and the views " + to_string(all));
    }
    rows = settings.rows.empty() ? Range{0, all[1]} : Range{settings.rows[0], settings.rows[1]};
    if (rows.first < 0 || rows.size() < 1 || rows.end > all[1])
      throw ts::ValueError("--rows must be FIRST:END within 0:" + std::to_string(all[1]));
  }

  ts::Index count() const { return scan.projections.shape()[0]; }
  ts::Index bins() const { return scan.projections.shape()[2]; }

  /// Sets `out`, on any backend, to some views of some rows. `Exec` prepares them, in batches.
  template <class Exec, class Store>
  void read(const Range& views, const Range& own_rows, const ts::Tensor<float, Store>& out) const {
    if (out.size() == 0) return;
    const auto mean_frame = [&](const std::optional<ts::StoredArray>& frames, double absent) {
      if (!frames) return ts::full<float, Exec>({own_rows.size(), bins()}, absent);
      if (frames->shape().rank() == 2) return frames->read<float, Exec>({own_rows.slice()});
      return ts::eval(ts::mean(frames->read<float, Exec>({ts::whole, own_rows.slice()}), 0));
    };
    const auto flat = mean_frame(scan.flats, settings_.air.value_or(1));
    const auto dark = mean_frame(scan.darks, 0);
    const ts::Index step = std::max<ts::Index>((ts::Index{1} << 22) / flat.size(), 1);
    for (ts::Index done = 0; done < views.size(); done += step) {
      const Range batch{views.first + done, std::min(views.first + done + step, views.end)};
      auto values = scan.projections.read<float, Exec>({batch.slice(), own_rows.slice()});
      if (!settings_.has_line_integrals) {
        values = ts::attenuation(values, flat, dark);
      } else if (!ts::all(ts::isfinite(values))) {
        throw ts::ValueError(settings_.scan + " has NaN or infinity among its line integrals");
      }
      const auto target = out(ts::slice(done, done + step));
      if constexpr (std::same_as<Exec, Store>) {
        target.assign(values);
      } else {
        ts::download(values, target);
      }
    }
  }

  /// Leaves out the flats that had no beam, as `some` rows show. Throws if none had.
  void screen_flats(const Range& some, std::ostream& notes) {
    const auto levels_of = [&](const std::optional<ts::StoredArray>& frames, double absent) {
      if (!frames) return std::vector{absent};
      const auto values = frames->shape().rank() == 2
                              ? frames->read<double, ts::Host>({some.slice()})(ts::newaxis)
                              : frames->read<double, ts::Host>({ts::whole, some.slice()});
      return ts::mean(ts::where(ts::isfinite(values), values, 0), {1, 2}).to_vector();
    };
    if (settings_.has_line_integrals) return;
    const auto flats = levels_of(scan.flats, settings_.air.value_or(1));
    const double dark = std::ranges::max(levels_of(scan.darks, 0));
    const double brightest = std::ranges::max(flats) - dark;
    if (!(brightest > 0))
      throw ts::ValueError("the flats of " + settings_.scan + " are no brighter than its darks");
    const auto kept = all_but("flats", std::ssize(flats), notes,
                              [&](ts::Index k) { return flats[k] - dark < brightest / 10; });
    if (scan.flats && kept.size() < flats.size()) scan.flats = scan.flats->picked(kept);
  }

  /// Leaves out the views that had no beam, given a low quantile of the line integrals of each.
  /// Returns the others.
  std::vector<ts::Index> screen_views(const std::vector<float>& least, std::ostream& notes) {
    if (settings_.has_line_integrals)
      return all_but("views", count(), notes, [](ts::Index) { return false; });
    // A view is dark if even its brightest rays have under a twentieth of the usual one's counts.
    std::vector<float> sorted = least;
    std::ranges::sort(sorted);
    const float usual = sorted[sorted.size() / 4];
    if (usual > 11)
      throw ts::ValueError("most views of " + settings_.scan +
                           " are no brighter than its darks; are they corrected already?");
    auto kept = all_but("views", count(), notes,
                        [&](ts::Index k) { return least[k] > std::max(usual, 0.0F) + 3; });
    scan.projections = scan.projections.picked(kept);
    return kept;
  }

  template <class Array>
  void remove_rings(const Array& views) const {
    if (settings_.rings > 0) ts::remove_rings(views, {settings_.rings});
  }

  ts::StoredScan scan;
  Range rows{};  ///< that are reconstructed

 private:
  template <class Test>
  static std::vector<ts::Index> all_but(const char* what, ts::Index count, std::ostream& notes,
                                        const Test& is_dark) {
    std::vector<ts::Index> kept;
    std::vector<ts::Index> dark;
    for (ts::Index k = 0; k < count; ++k) (is_dark(k) ? dark : kept).push_back(k);
    if (!dark.empty()) {
      notes << dark.size() << " of " << count << ' ' << what
            << " had no beam and are left out, the first being number " << dark[0] << " from 0\n";
    }
    return kept;
  }

  const Settings& settings_;
};

}  // namespace programs
