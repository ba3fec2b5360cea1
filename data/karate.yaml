title: A random walk on Zachary's karate club learns each member's faction
runs: 1e4
steps: 1e4
chain: {type: graph, file: karate_edges.csv}
data:
  file: karate_members.csv
  state: member
  y: faction
  noise: {type: uniform, size: 0.5}
kernel: {type: diffusion, time: 2}
sweep:
  learner.lambda: [0.1, 1]
  learner.theta: [0.6, 0.75, 1]
