# After Dieuleveut and Bach, "Nonparametric stochastic approximation with large step-sizes", Annals of Statistics, 2016.
# The mean square of averaged_prediction should fall about as steps^-0.75.
title: Averaged kernel SGD with a step that suits the horizon
runs: 2000
times: 1
chain: {type: sticky, dimension: 1}
data:
  y: x^2 - x + 1/6
  noise: {type: normal, size: 0.1}
kernel: {type: spline, order: 1}
learner: {lambda: 0, step: 12 / sqrt(steps), average: all}
sweep:
  steps: [1000, 2000, 5000, 10000]
