title: A walk on the circle learns a sine wave
runs: 2000
steps: 1e4
chain: {type: circle}
data:
  y: sin(2 * pi * x)
  noise: {type: uniform, size: 0.5}
kernel: {type: gaussian, length: 0.2}
learner: {lambda: 0.05, theta: 0.6}
sweep:
  chain.step: [0.2, 0.1, 0.05]
