# Score against tokens as a curve, by tightening the step limit. The main model is MAIN_MODEL.
version: 1
benchmarks:
  - {bench: swebench-multilingual, sample: 100}
arms:
  - {name: stock, engine: none}
  - {name: delegation, engine: embedded}
limits:
  - {step_limit: 10}
  - {step_limit: 20}
  - {step_limit: 40}
  - {step_limit: 80}
  - {step_limit: 250}
budget: 100
workers: 4
