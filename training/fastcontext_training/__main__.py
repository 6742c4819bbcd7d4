"""For `accelerate launch -m fastcontext_training`."""

from fastcontext_training.cli import main

main(prog_name="fastcontext-train")
