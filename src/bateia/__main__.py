from bateia.cli import main

raise SystemExit(main())
