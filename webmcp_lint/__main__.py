from webmcp_lint.cli.main import main

main()
