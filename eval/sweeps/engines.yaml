# The embedded engine, the model that FASTCONTEXT_MODEL names, and both together. The main model is MAIN_MODEL.
version: 1
benchmarks:
  - {bench: swebench-multilingual, sample: 100}
arms:
  - {name: stock, engine: none}
  - {name: embedded, engine: embedded}
  - {name: model, engine: model}
  - {name: model-with-hints, engine: model, hints: true}
budget: 100
workers: 4
