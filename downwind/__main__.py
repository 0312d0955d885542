from downwind.cli import main

main()
