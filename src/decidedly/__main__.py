from decidedly.cli.main import run

run()
