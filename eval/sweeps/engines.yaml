# The embedded engine against the model that FASTCONTEXT_MODEL names. The main model is MAIN_MODEL.
version: 1
benchmarks:
  - {bench: swebench-multilingual, sample: 100}
arms:
  - {name: stock, engine: none}
  - {name: embedded, engine: embedded}
  - {name: model, engine: model}
budget: 100
workers: 4
