from skimreel.cli import main

main()
