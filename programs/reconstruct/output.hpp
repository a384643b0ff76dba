#pragma once

#include "geometry.hpp"

namespace programs {

/// The volume's file, and its preview.
class Output {
 public:
  /// Throws now what would be thrown at the end.
  Output(const Job& job, const Settings& settings, const Geometry& geometry)
      : job_(job),
        geometry_(geometry),
        shape_(geometry.volume()),
        preview_path_(settings.preview_path()),
        writer_(settings.output, shape_, {.dataset = "/volume"}) {
    job.together([&] {
      if (!job.is_first()) return;
      ts::check_can_save(settings.output, shape_, "/volume");
      if (preview_path_.empty()) return;
      if (ts::format_named(preview_path_) != ts::FileFormat::png)
        throw ts::ValueError("--preview must end in .png");
      ts::check_can_save(preview_path_, {shape_[1], shape_[2]});
    });
  }

  /// Takes the next slices, in attenuation for each voxel's width, and changes them.
  template <class Exec>
  void append(const ts::Element<float, Exec>& slab) {
    const auto from_axis =
        ts::eval(ts::arange<float, Exec>(shape_[1]) - static_cast<float>(shape_[1] - 1) / 2);
    const auto is_seen = ts::hypot(from_axis(ts::whole, ts::newaxis), from_axis) <=
                         static_cast<float>(geometry_.field_of_view());
    const auto factors =
        ts::eval(is_seen * static_cast<float>(1 / geometry_.voxel_size.value_or(1)));
    slab.local().assign(slab.local() * factors);
    writer_.append(slab);
    const ts::Index middle = shape_[0] / 2 - std::exchange(slices_, slices_ + slab.shape()[0]);
    if (middle >= 0 && middle < slab.shape()[0])
      middle_ = ts::all_gather(slab(ts::slice(middle, middle + 1)))(0).template to<ts::Host>();
  }

  void commit() {
    writer_.commit();
    if (preview_path_.empty() || !job_.is_first()) return;
    const auto black = static_cast<float>(ts::quantile(middle_, 0.005));
    const auto white = static_cast<float>(ts::quantile(middle_, 0.999));
    ts::save_png(preview_path_, (middle_ - black) / (white > black ? white - black : 1));
  }

 private:
  const Job& job_;
  const Geometry& geometry_;
  ts::Shape shape_;
  std::string preview_path_;
  ts::ArrayWriter<float> writer_;
  ts::Index slices_ = 0;  // so far
  ts::Tensor<float, ts::Host> middle_;
};

}  // namespace programs
