from velc.cli import main

main()
