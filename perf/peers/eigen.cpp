#include <Eigen/Core>

#include "peer.hpp"

namespace perf {
namespace {

struct EigenArrays {
  using Line = Eigen::ArrayXf;
  using Grid = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

  EigenArrays(const PeerArrays& a)  // NOLINT(google-explicit-constructor): a view of them
      : x(a.x, a.size()),
        y(a.y, a.size()),
        w(a.w, a.size()),
        out(a.out, a.size()),
        x2(a.x, a.rows, a.columns),
        y2(a.y, a.rows, a.columns),
        out2(a.out, a.rows, a.columns) {}

  Eigen::Map<const Line, Eigen::Aligned32> x, y, w;
  Eigen::Map<Line, Eigen::Aligned32> out;
  Eigen::Map<const Grid, Eigen::Aligned32> x2, y2;
  Eigen::Map<Grid, Eigen::Aligned32> out2;
};

}  // namespace

Peer eigen_peer() {
  using A = EigenArrays;
  return {"Eigen",
          "serial",
          {{"lincomb", [](A a) { a.out = 0.3F * a.x + 0.7F * a.y; }},
           {"weighted_norm", [](A a) { a.out[0] = std::sqrt((a.y * a.x.square()).sum()); }},
           {"weighted_distance",
            [](A a) { a.out[0] = std::pow((a.w * (a.x - a.y).abs().pow(1.5F)).sum(), 1 / 1.5F); }},
           {"function_chain",
            [](A a) { a.out = (-a.x.square()).exp() * a.y.sin() + a.x.abs().sqrt(); }},
           {"exp", [](A a) { a.out = a.x.exp(); }},
           {"log", [](A a) { a.out = a.x.log(); }},
           {"sin", [](A a) { a.out = a.x.sin(); }},
           {"power", [](A a) { a.out = a.x.pow(a.y); }},
           {"sum_axis0",
            [](A a) {  // far faster than colwise().sum() across memory
              auto sums = a.out2.row(0);
              sums.setZero();
              for (Eigen::Index row = 0; row < a.x2.rows(); ++row) sums += a.x2.row(row);
            }},
           {"sum_axis1", [](A a) { a.out.head(a.x2.rows()) = a.x2.rowwise().sum(); }},
           {"transposed_add", [](A a) { a.out2 = a.x2 + a.y2.transpose(); }},
           {"column_add", [](A a) { a.out2 = a.x2.colwise() + a.y.head(a.x2.rows()); }}}};
}

}  // namespace perf
