# No randomness at all: the error at t = 7 is 0.166986, and the printed bound is 0.163138.
title: The printed bound on the initial error fails for one fixed matrix
runs: 1000
steps: 7
times: [1, 2, 3, 4, 5, 6, 7]
chain: {type: matrix, matrix: [[1]]}
quadratic:
  A: [[[0.5, 0], [0, 1]]]
  B: [[0, 0]]
learner: {theta: 0.75, start: [1, 0]}
