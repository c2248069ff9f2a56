from facetry.cli import main

main(prog_name="facetry")
