title: Food expenditure from income, with each household sampled in bursts
runs: 2000
steps: 1e4
chain: {type: sticky, stay: 0.9}
data: {file: engel.csv, x: income, y: food, standardize: true}
kernel: {type: gaussian, length: 2}
learner: {lambda: 0.01, theta: 0.6}
