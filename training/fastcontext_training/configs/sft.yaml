# The paper's fine-tuning of the 4B explorer. What is marked "ours" is our own choice.
model: Qwen/Qwen3-4B-Instruct-2507
batch_size: 64 # over all devices
max_length: 32768 # ours. A longer example is dropped.
trainer: # TRL's SFTConfig
  num_train_epochs: 3
  learning_rate: 1.0e-5
  lr_scheduler_type: cosine
  per_device_train_batch_size: 1 # ours, as are those below
  logging_steps: 1
  save_steps: 20
  save_total_limit: 2
