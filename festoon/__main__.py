from festoon.cli import main

main(prog_name="festoon")
