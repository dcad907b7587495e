from evalstats.cli.main import script

raise SystemExit(script())
