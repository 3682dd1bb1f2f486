from claim_localization.cli import main

raise SystemExit(main())
