from pkb.cli import main

main(prog_name="pkb")
