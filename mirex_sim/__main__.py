from mirex_sim.cli import main

main()
