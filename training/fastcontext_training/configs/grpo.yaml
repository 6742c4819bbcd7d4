# The paper's reinforcement of the 4B explorer. Name the fine-tuned model with --model.
# What is marked "ours" is our own choice.
max_tasks: 400
max_turns: 8
batch_size: 128 # ours: rollouts in a step, over all devices
max_length: 32768 # ours: a rollout's context window
trainer: # TRL's GRPOConfig
  num_generations: 16
  learning_rate: 1.0e-6
  loss_type: grpo
  epsilon: 0.2
  epsilon_high: 0.28
  beta: 0.0
  temperature: 1.0
  max_completion_length: 2048 # of each reply. Ours, as are those below.
  num_train_epochs: 1
  lr_scheduler_type: constant
  per_device_train_batch_size: 1
  logging_steps: 1
  save_steps: 5
  save_total_limit: 2
