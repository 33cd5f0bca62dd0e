"""`python -m unwritten` is the command."""

from unwritten.cli import main

if __name__ == "__main__":
    main()
