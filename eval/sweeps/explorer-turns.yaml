# How many turns does the model that FASTCONTEXT_MODEL names need? The main model is MAIN_MODEL.
version: 1
benchmarks:
  - {bench: swebench-multilingual, sample: 100}
arms:
  - {name: stock, engine: none}
  - {name: 2-turns, engine: model, max_turns: 2}
  - {name: 4-turns, engine: model, max_turns: 4}
  - {name: 8-turns, engine: model, max_turns: 8}
  - {name: 16-turns, engine: model, max_turns: 16}
budget: 100
workers: 4
