from pagefold.cli.main import main

main()
