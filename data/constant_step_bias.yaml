# Along the chain the bias is about 1.6 times the step. With independent samples it vanishes.
title: The bias of a constant step
runs: 1e4
steps: 4e4
chain: {type: two_state, flip: 0.1}
data: {x: [0, 1], y: [1, -1]}
kernel: {type: gaussian}
learner: {lambda: 0.1}
sweep:
  chain.independent: [false, true]
  learner.step: [0.02, 0.01, 0.005]
