# Both published claims hold here. `mixbound hunt hunt.yaml --claim NAME` looks for a nearby instance where one fails.
title: Two states, and room to search
runs: 4000
steps: 1000
chain: {type: matrix, matrix: [[0.9, 0.1], [0.3, 0.7]]}
data: {x: [0, 1], y: [0.5, -0.5], noise: {type: sign, size: 0.5}}
kernel: {type: gaussian, length: 1}
learner: {lambda: 0.1, theta: 0.75}
claims:
  - name: without_t_mix
    error: sampling
    bound: sigma / eta * sqrt(log(2 / delta) / (alpha * t^theta))
hunt:
  chain.matrix: free
  data.y: [-1, 1]
  data.noise.size: [0, 1]
  kernel.length: [0.1, 10]
  kernel.scale: [1e-8, 100]
  learner.lambda: [1e-8, 10]
  learner.theta: [0.55, 0.95]
