from crew_tester.cli import main

main()
