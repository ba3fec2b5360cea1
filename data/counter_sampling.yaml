# One point, with labels of +1 and -1 at random. At t = 2 the squared error is 250000 on every path, and the printed
# bound on it is 13728.35.
title: The printed bound on the sampling error fails for a small kernel
runs: 1000
steps: 2
delta: [0.05]
chain: {type: matrix, matrix: [[1]]}
data: {y: [0], noise: {type: sign, size: 1}}
kernel: {type: gaussian, scale: 1e-6}
learner: {lambda: 1e-6, theta: 0.75}
