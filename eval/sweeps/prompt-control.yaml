# Is a saving due to the explorer, or just to being told to read less? The main model is MAIN_MODEL.
version: 1
benchmarks:
  - {bench: swebench-multilingual, sample: 100}
arms:
  - {name: stock, engine: none}
  - {name: prompt-only, engine: none, reading_rules: true}
  - {name: delegation, engine: embedded}
budget: 100
workers: 4
