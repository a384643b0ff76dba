#include "algebra/dense_network.hpp"
#include "algebra/dictionary.hpp"
#include "algebra/filter_batch.hpp"
#include "algebra/hebbian.hpp"
#include "algebra/mixture.hpp"
#include "algebra/thin_plate_spline.hpp"
#include "support.hpp"

namespace tests {
namespace {

TYPED_SUITE(AlgebraExamples, Doubles);

TYPED_TEST(AlgebraExamples, SplinesMatchTheWorkedAnswer) {
  USING_TYPES;
  const auto costs = this->tensor({2}, {0.1, 1});
  const examples::SplineFits<T, Exec> fits(this->tensor({3, 1}, {0, 1, 3}),
                                           this->tensor({1}, {0.1}), costs);
  EXPECT_TRUE(rounds_to(fits.parameters(this->tensor({3, 1}, {0, 2, 3})),
                        {0.044536, 0.992699, -0.447798, 0.671696, -0.223899, 0.229611, 0.962359,
                         -0.230866, 0.346299, -0.115433}));

  const auto knots = this->random({33, 3});
  const auto identity = ts::zeros<T, Exec>({2, 37, 3});
  identity(whole, slice(1, 4)).assign(ts::eye<T, Exec>(3));
  const examples::SplineFits<T, Exec> spatial(knots, this->tensor({3}, {0.1, 0.2, 0.3}), costs);
  EXPECT_TRUE(rounds_to(spatial.parameters(knots), values_of(identity)));
}

TYPED_TEST(AlgebraExamples, TheNetworkMatchesTheWorkedAnswer) {
  USING_TYPES;
  const auto x = this->tensor({2, 3}, {1, 2, 3, 4, 5, 6});
  examples::Layer<T, Exec> layer{this->tensor({2, 3}, {1, 0, -1, 0.5, 0.5, 0.5}),
                                 this->tensor({2}, {3, -2}), examples::Activation::relu};
  EXPECT_TRUE(equals(layer(x), {1, 1, 1, 5.5}));
  EXPECT_TRUE(equals(layer(ts::eval(-x)), {5, 0, 5, 0}));
  EXPECT_TRUE(rounds_to(examples::class_probabilities({layer}, x), {0.5, 0.5, 0.010987, 0.989013}));
  EXPECT_TRUE(
      equals(examples::class_probabilities({}, this->tensor({1, 2}, {1000, 1000})), {0.5, 0.5}));
  layer.activation = examples::Activation::identity;
  EXPECT_TRUE(equals(layer(ts::eval(-x)), {5, -5, 5, -9.5}));
  layer.activation = examples::Activation::logistic;
  EXPECT_TRUE(rounds_to(layer(x), {0.731059, 0.731059, 0.731059, 0.995930}));
}

TYPED_TEST(AlgebraExamples, HebbianLearningMatchesTheWorkedAnswer) {
  const auto W = ts::csr_from_dense(this->tensor({3, 3}, {1, 0, 2, 0, 0, 0, 0, 3, 4}));
  examples::hebbian_update(W, 0.1, this->tensor({3}, {1, 2, 3}), this->tensor({3}, {2, 1, 0.5}));
  EXPECT_TRUE(rounds_to(W.values(), {1.2, 2.6, 3.1, 4.15}));
  EXPECT_TRUE(rounds_to(examples::normalise_rows(W), {3.8, 0, 7.25}));
  EXPECT_TRUE(rounds_to(W.values(), {1.2 / 3.8, 2.6 / 3.8, 3.1 / 7.25, 4.15 / 7.25}));

  const auto balanced = ts::csr_from_dense(this->tensor({1, 2}, {1, -1}));
  examples::normalise_rows(balanced);
  EXPECT_TRUE(equals(balanced.values(), {1, -1}));
}

TYPED_TEST(AlgebraExamples, FilteringMatchesTheWorkedAnswer) {
  USING_TYPES;
  using Z = ts::complex<T>;
  const auto A = ts::tensor<Z, Exec>({2, 2}, {Z(1, 2), Z(3), Z(0, 1), Z(1, -1)});
  const auto f = ts::tensor<Z, Exec>({2}, {Z(2, -1), Z(0, 1)});
  const auto gradients = examples::filter_gradients(A, f, ts::ones_like(A));
  EXPECT_TRUE(equals(gradients.batch, {{2, 1}, {0, -1}, {2, 1}, {0, -1}}));
  EXPECT_TRUE(equals(gradients.filter, {{1, -3}, {4, 1}}));
  EXPECT_TRUE(equals(examples::filter_gradients(A, f.real(), ts::ones_like(A)).filter, {1, 4}));
  examples::filter_batch(A, f, A);
  EXPECT_TRUE(equals(A, {{4, 3}, {0, 3}, {1, 2}, {1, 1}}));

  // The product is linear in each factor, so Re⟨Γ, B g⟩ = Re⟨∂B, B⟩ = Re⟨∂g, g⟩.
  ts::Generator generator(1);
  const auto B = generator.normal<Z, Exec>({3, 2, 31, 33});
  const auto g = generator.normal<Z, Exec>({31, 33});
  const auto incoming = generator.normal<Z, Exec>(B.shape());
  const auto both = examples::filter_gradients(B, g, incoming);
  const auto product = ts::empty_like(B);
  examples::filter_batch(B, g, product);
  EXPECT_NEAR(ts::vdot(both.batch, B).real(), ts::vdot(incoming, product).real(), 1e-10);
  EXPECT_NEAR(ts::vdot(both.filter, g).real(), ts::vdot(incoming, product).real(), 1e-10);
}

TYPED_TEST(AlgebraExamples, TheMixtureMatchesTheWorkedAnswer) {
  USING_TYPES;
  const examples::Mixture<T, Exec> model{this->tensor({2}, {0.25, 0.75}),
                                         this->tensor({2, 2}, {0, 0, 2, 2}),
                                         this->tensor({2, 2}, {1, 1, 4, 0.25})};
  const auto scores = model.log_likelihoods(this->tensor({3, 2}, {0, 0, 1, 2, 100, 0}));
  EXPECT_TRUE(rounds_to(scores, {-3.223561, -2.220025, -1210.625559}));
  EXPECT_NEAR(ts::sum(scores), -1216.069146, 5e-7);
}

TYPED_TEST(AlgebraExamples, DictionaryMatchingMatchesTheWorkedAnswer) {
  USING_TYPES;
  const auto atoms =
      this->tensor({5, 2}, {1, 0, 1, 1, 1, 3, 2, 0, 0, 0});  // then a tie, and no direction
  const auto signals = this->tensor({2, 2}, {4, 1, 2, 5});
  const auto in_classes = [&](Index first, Index second) {
    return examples::best_atoms(
        signals, atoms, 1,
        examples::Classes<Exec>{this->template of<Index>({2}, {first, second}),
                                this->template of<Index>({5}, {0, 1, 1, 0, 0})});
  };
  EXPECT_TRUE(rounds_to(ts::matmul(signals, examples::unit_rows(atoms)(slice(0, 3)).transpose()),
                        {4, 3.535534, 2.213594, 2, 4.949747, 5.375872}));
  EXPECT_TRUE(equals(examples::best_atoms(signals, atoms, 9), {0, 2}));
  EXPECT_TRUE(equals(examples::best_atoms(atoms, atoms, 2), {0, 1, 2, 0, -1}));
  EXPECT_TRUE(equals(in_classes(1, 0), {1, 0}));
  EXPECT_TRUE(
      equals(examples::parameters_of(in_classes(7, 1), atoms), {not_a_number, not_a_number, 1, 3}));

  const auto many = this->random({101, 7});
  EXPECT_TRUE(equals(examples::best_atoms(ts::eval(3 * many), many, 33),
                     values_of(ts::arange<Index, Exec>(101))));
}

}  // namespace
}  // namespace tests
