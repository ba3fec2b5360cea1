title: The sampling error against the mixing time
runs: 1e4
steps: 1e5
chain: {type: two_state}
data: {x: [0, 1], y: [1, -1]}
kernel: {type: gaussian}
learner: {lambda: 0.1, theta: 0.75}
sweep:
  chain.flip: [0.1, 0.05, 0.02, 0.01, 0.005, 0.002]
claims:
  - name: without_t_mix
    error: sampling
    bound: sigma / eta * sqrt(log(2 / delta) / (alpha * t^theta))
  - name: with_t_mix
    error: sampling
    bound: sigma / eta * sqrt(t_mix * log(2 / delta) / (alpha * t^theta))
