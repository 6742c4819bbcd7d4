"""The evaluation harness. Its interface is the `fastcontext-eval` command; the modules are internal."""
