# For the least slack of a claim that holds. The kernel's scale is not searched, so C_K stays 1.
title: Two states, with C_K = 1
runs: 2000
steps: 300
chain: {type: matrix, matrix: [[0.9, 0.1], [0.3, 0.7]]}
data: {x: [0, 1], y: [0.5, -0.5], noise: {type: sign, size: 0.5}}
kernel: {type: gaussian, length: 1}
learner: {lambda: 0.1, theta: 0.75}
hunt:
  chain.matrix: free
  data.y: [-1, 1]
  data.noise.size: [0, 1]
  kernel.length: [0.1, 10]
  learner.lambda: [1e-4, 1e4]
  learner.theta: [0.55, 0.95]
