# All 64 paths have an error from 0.0115867 to 0.0117195 at t = 7, and the printed bound is 0.0114782.
title: The printed bound on the initial error fails in kernel regression
runs: 1000
steps: 7
times: [1, 2, 3, 4, 5, 6, 7]
chain: {type: two_state, flip: 0.5}
data: {y: [1, -1]}
kernel: {type: precomputed, matrix: [[1, 0.99], [0.99, 1]]}
learner: {lambda: 1, theta: 0.75}
