from fastcontext_plugin.cli import main

main(prog_name="fastcontext")
