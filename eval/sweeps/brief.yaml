# What should the solver be handed, and where? The main model is MAIN_MODEL, and the explorer FASTCONTEXT_MODEL.
version: 1
benchmarks:
  - {bench: swebench-multilingual, sample: 100}
arms:
  - {name: single-agent, engine: none}
  - {name: transcript, engine: model, brief: {form: transcript}, on_demand: false}
  - {name: file-list, engine: model, brief: {form: files}, on_demand: false}
  - {name: brief, engine: model, brief: true, on_demand: false}
  - {name: brief-and-queries, engine: model, brief: true}
  - {name: brief-in-system, engine: model, brief: {place: system}, on_demand: false}
  - {name: generic-prompt, engine: model, brief: {prompt: generic}, on_demand: false}
budget: 250
workers: 4
